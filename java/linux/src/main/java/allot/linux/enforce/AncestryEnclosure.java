package allot.linux.enforce;

import allot.core.device.DeviceSet;
import allot.linux.process.Pidfd;
import allot.linux.process.ProcessId;
import allot.linux.process.ProcessStat;
import allot.linux.process.Self;
import allot.linux.sys.CpuTime;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** A job with no cgroup of ours. It stays where it is, and every limit is watched. */
final class AncestryEnclosure extends BaseEnclosure {
  /** Keeps all in another engine's cgroup from some devices. */
  interface DeviceFilter {
    void deny(DeviceSet devices) throws IOException;
  }

  private final DeviceFilter filter;

  AncestryEnclosure(EnclosureSpec spec) {
    this(spec, devices -> {});
  }

  AncestryEnclosure(EnclosureSpec spec, DeviceFilter filter) {
    super(spec, Level.WATCHED, new WatchedMemory(spec), Level.WATCHED);
    this.filter = filter;
  }

  @Override
  public void denyDevices(DeviceSet devices) throws IOException {
    filter.deny(devices);
  }

  @Override
  void admit(Pidfd process) throws IOException {
    requireAlive(process);
    if (!spec.deniedDevices().isEmpty()) {
      filter.deny(spec.deniedDevices());
    }
    memory().begin();
    tune(process);
  }

  @Override
  List<ProcessStat> members() throws IOException {
    return processTree.find();
  }

  @Override
  public List<ProcessStat> findAll() throws IOException {
    return processTree.findAll();
  }

  @Override
  public void freeze(boolean frozen) throws IOException {
    signalFreezer.set(frozen, this::findAll);
  }

  @Override
  public Usage sample() throws IOException {
    EnclosureSpec limits = spec;
    List<ProcessStat> known = processTree.known();
    long began = System.nanoTime();
    long cpuTime = cpuTime(known);
    LastSample last = lastSample;
    if (last != null
        && last.members.equals(known)
        && last.holds(began, cpuTime, limits, memory())) {
      return lastUsage();
    }
    lastSample = null;
    List<ProcessStat> members = members();
    signalFreezer.keepStopped(members);
    Affinity.putBack(members, limits.cpus());
    Usage usage =
        record(processTree.cpuMicros(), memory().count(members, List.of()), threads(members));
    // The time says nothing of a process that the walk has only just found.
    if (!members.isEmpty() && members.equals(known)) {
      lastSample = new LastSample(cpuTime, limits, members);
    }
    return usage;
  }

  /** With the supervisor's, whose new children would be the job's. An error changes it too. */
  private long cpuTime(List<ProcessStat> processes) {
    ProcessId supervisor = spec.supervisor();
    long nanos = supervisor == null ? 0 : CpuTime.ofProcess(supervisor.pid());
    for (ProcessStat process : processes) {
      nanos += CpuTime.ofProcess(process.pid());
    }
    return nanos;
  }

  @Override
  Optional<FinalUsage> demolish(long timeoutMillis) throws IOException {
    return processTree.kill(Self.bootMillis() + timeoutMillis)
        ? Optional.of(
            memory().remains(record(processTree.cpuMicros(), memory().finish(), 0), false))
        : Optional.empty();
  }
}
