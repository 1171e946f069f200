package allot.agent.service;

import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.machine.Enforcement;
import allot.core.machine.Settings;
import allot.linux.enforce.Capabilities;
import allot.linux.enforce.Level;
import allot.linux.scratch.ScratchSpace;
import java.util.Locale;

/** The levels of enforcement that the agent found at its start, and so announces. */
record Levels(Capabilities found, ScratchSpace disk) {
  /** Refuses a configuration that insists on more than the machine gives. */
  void require(Settings settings) throws InputException {
    if (settings.enforcement() == Enforcement.STRICT
        && (found.cpus() != Level.KERNEL || found.memory() != Level.KERNEL)) {
      throw new InputException(
          "ENFORCEMENT = strict needs the kernel to hold CPUs and memory, but "
              + String.join("; and ", found.reasons())
              + ". Without that line the limits are watched instead");
    }
  }

  ClassAd.Builder addTo(ClassAd.Builder ad) {
    return ad.put("CpuEnforcement", name(found.cpus()))
        .put("MemoryEnforcement", name(found.memory()))
        .put("ProcessEnforcement", name(found.processes()))
        .put("DiskEnforcement", name(disk.level()));
  }

  @Override
  public String toString() {
    return "CPUs "
        + name(found.cpus())
        + ", memory "
        + name(found.memory())
        + ", processes "
        + name(found.processes())
        + ", disk "
        + name(disk.level())
        + ", custom resources "
        + name(Level.BOOKED);
  }

  private static String name(Level level) {
    return level.name().toLowerCase(Locale.ROOT);
  }
}
