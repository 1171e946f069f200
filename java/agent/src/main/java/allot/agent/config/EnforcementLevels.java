package allot.agent.config;

import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.machine.Settings;
import allot.linux.enforce.Capabilities;
import allot.linux.scratch.ScratchSpace;

/** The levels of enforcement that the agent found at its start, and so announces. */
public record EnforcementLevels(Capabilities found, ScratchSpace disk) {
  /** Refuses a configuration that insists on more than the machine gives. */
  public void require(Settings settings) throws InputException {
    if (!found.satisfy(settings.enforcement())) {
      throw new InputException(
          "ENFORCEMENT = strict needs the kernel to hold CPUs and memory, but "
              + String.join("; and ", found.reasons())
              + ". Without that line the limits are watched instead");
    }
  }

  public ClassAd.Builder addTo(ClassAd.Builder ad) {
    return found.addTo(ad).put("DiskEnforcement", disk.level().label());
  }

  @Override
  public String toString() {
    return "CPUs "
        + found.cpus().label()
        + ", memory "
        + found.memory().label()
        + ", processes "
        + found.processes().label()
        + ", disk "
        + disk.level().label()
        + ", devices "
        + found.devices().label();
  }
}
