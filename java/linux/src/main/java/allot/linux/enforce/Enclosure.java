package allot.linux.enforce;

import allot.core.device.DeviceSet;
import allot.core.topology.CpuSet;
import allot.linux.process.Pidfd;
import allot.linux.process.ProcessStat;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * Holds one job, with the sub-slots beneath it, to its limits. The calls that can fail also block,
 * and may be made from several threads at once.
 */
public interface Enclosure {
  /**
   * Applies the limits, reads them back and puts the waiting process under them. If a step fails,
   * everything is undone. It may be repeated after a crash at any point, but not after {@link
   * #destroy}.
   */
  void enter(Pidfd process) throws IOException;

  /** Makes one more process part of the running job. */
  void attach(Pidfd process) throws IOException;

  /** Replaces the devices that it cannot open. Without a cgroup, nothing keeps it from any. */
  default void denyDevices(DeviceSet devices) throws IOException {}

  /** Gives a running job other CPUs. */
  void moveTo(CpuSet cpus) throws IOException;

  /**
   * Gives a running job the CPUs, the memory and the number of processes of another spec. It fails,
   * and changes nothing, if the job holds more memory than that books.
   */
  void resize(EnclosureSpec next) throws IOException;

  /** Makes its processes stand still, or lets them go on. They can be killed either way. */
  void freeze(boolean frozen) throws IOException;

  /** Whether it should have a cgroup, and has none. */
  default boolean hasVanished() throws IOException {
    return false;
  }

  /**
   * Makes a vanished cgroup again, and moves the process and its descendants into it. If that fails
   * they are killed, since nothing else would hold or end them.
   *
   * @return false if there was nothing to do
   */
  default boolean recapture(Pidfd process) throws IOException {
    return false;
  }

  /** Whether some limit holds only for as long as {@link #sample} is called. */
  default boolean needsWatching() {
    return watchesCpus() || watchesMemory() || watchesProcesses();
  }

  /** Whether it is {@link #sample} that keeps the job on its CPUs. */
  boolean watchesCpus();

  /** Whether it is for the caller to compare the samples' memory with the limit. */
  boolean watchesMemory();

  /** Whether it is for the caller to compare the samples' processes with the limit. */
  boolean watchesProcesses();

  MemoryMeter memory();

  /** The limit that is in force, which during a resize is not yet its claim's. */
  long memoryLimitBytes();

  /** Measures the job, and puts back any thread that has left watched CPUs. */
  Usage sample() throws IOException;

  /** Whether another manager has moved some of its processes out of its cgroup. */
  default boolean hasMovedProcesses() {
    return false;
  }

  /** Says that its user's systemd may just have done so. The next samples will look. */
  default void expectMovedProcesses(int uid) {}

  /**
   * Whether a job whose first process has ended is known to have no other. It is quick and never
   * blocks, and says no when in doubt.
   */
  boolean isDeserted();

  /** The job's living processes, after a search for any that samples can miss. */
  List<ProcessStat> findAll() throws IOException;

  /** The job's living processes. */
  List<Integer> pids() throws IOException;

  void signalAll(int signal) throws IOException;

  /** Kills the process that the kernel's out-of-memory killer would choose. */
  void killLargestProcess() throws IOException;

  /**
   * Kills everything, waits until it is gone and removes the cgroups.
   *
   * @return empty if something is left after the timeout; it may then be called again
   */
  Optional<FinalUsage> destroy(long timeoutMillis) throws IOException;
}
