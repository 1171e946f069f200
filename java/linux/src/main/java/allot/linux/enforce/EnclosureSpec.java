package allot.linux.enforce;

import allot.core.device.DeviceSet;
import allot.core.topology.CpuSet;
import allot.linux.process.ProcessId;
import org.jspecify.annotations.Nullable;

/**
 * A job's limits, and how to find its processes.
 *
 * @param cgroup relative to the root, such as {@code ungrouped/slot1_7/slot1_7_1}; null for a job
 *     that is held in place and found by ancestry
 * @param cpuWeight 0 unless slots share their CPUs
 * @param memoryMib the job is killed past this
 * @param bookedMib the same, or less for a job that is to be slowed until it is given more
 * @param maxProcesses threads count too
 * @param oomProtection {@link OomScore#covering} its memory, or 0 to leave it as exposed as its
 *     caller
 * @param deniedDevices empty unless devices are at the kernel level
 * @param depth 0 unless it is a sub-slot
 * @param process the job's first process
 * @param supervisor its parent, a subreaper, if it has a wrapper
 * @param mark a {@code NAME=VALUE} in this job's environment and in no other's
 */
public record EnclosureSpec(
    @Nullable String cgroup,
    CpuSet cpus,
    int cpuWeight,
    long memoryMib,
    long bookedMib,
    long maxProcesses,
    boolean oomKillsWholeJob,
    int oomProtection,
    DeviceSet deniedDevices,
    int depth,
    ProcessId process,
    @Nullable ProcessId supervisor,
    String mark) {

  /** The most that {@code pids.max} takes. */
  public static final long MAX_PROCESSES = 4_194_304;

  /** The most that {@code cpu.weight} takes. */
  public static final int MAX_WEIGHT = 10_000;

  EnclosureSpec on(CpuSet other) {
    return new EnclosureSpec(
        cgroup,
        other,
        cpuWeight,
        memoryMib,
        bookedMib,
        maxProcesses,
        oomKillsWholeJob,
        oomProtection,
        deniedDevices,
        depth,
        process,
        supervisor,
        mark);
  }

  long memoryBytes() {
    return Math.min(memoryMib, 1L << 42) << 20;
  }

  long bookedBytes() {
    return Math.min(bookedMib, 1L << 42) << 20;
  }
}
