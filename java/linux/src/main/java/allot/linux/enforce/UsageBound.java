package allot.linux.enforce;

import allot.core.topology.CpuSet;
import allot.linux.cgroup.Cgroup;
import allot.linux.process.Processes;
import allot.linux.sys.KernelText;
import java.io.IOException;
import java.util.OptionalLong;

/**
 * The most that the processes of a cgroup can be using, as far as the kernel shows.
 *
 * @param memoryMib absent if nothing limits it
 */
public record UsageBound(CpuSet cpus, OptionalLong memoryMib) {
  static UsageBound of(Cgroup cgroup) throws IOException {
    CpuSet cpus = CpuSet.parse(cgroup.readLine("cpuset.cpus.effective"));
    if (cpus.isEmpty()) {
      for (int pid : cgroup.allProcesses()) {
        cpus = cpus.union(Processes.affinity(pid));
      }
    }
    long bytes = KernelText.number(cgroup.readLine("memory.max"));
    return new UsageBound(
        cpus, bytes == 0 ? OptionalLong.empty() : OptionalLong.of((bytes + (1 << 20) - 1) >> 20));
  }
}
