package allot.linux.enforce;

import allot.core.device.DeviceSet;
import allot.linux.process.Pidfd;
import allot.linux.process.ProcessStat;
import allot.linux.process.Self;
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
    List<ProcessStat> members = members();
    signalFreezer.keepStopped(members);
    Affinity.putBack(members, spec.cpus());
    return record(processTree.cpuMicros(), memory().count(members, List.of()), threads(members));
  }

  @Override
  Optional<FinalUsage> demolish(long timeoutMillis) throws IOException {
    return processTree.kill(Self.bootMillis() + timeoutMillis)
        ? Optional.of(
            memory().remains(record(processTree.cpuMicros(), memory().finish(), 0), false))
        : Optional.empty();
  }
}
