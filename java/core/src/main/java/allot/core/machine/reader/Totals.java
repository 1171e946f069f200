package allot.core.machine.reader;

import allot.core.InputException;
import allot.core.knob.Knob;
import allot.core.machine.Host;
import allot.core.machine.Reporting;
import allot.core.resource.Amounts;
import allot.core.submit.Sizes;

/** How many CPUs, and how much memory and disk, there are to divide. */
final class Totals {
  static final int MOST_CPUS = 1 << 20;

  /** For the records and ads of some thousands of jobs. */
  private static final long RECORDS_KIB = 256 << 10;

  private Totals() {}

  static Amounts read(Knobs knobs, Host host, SetupEnvironment environment) throws InputException {
    return Amounts.of(cpus(knobs, host), memoryMib(knobs, host), diskKib(knobs, host, environment));
  }

  /** As in HTCondor, 0 means what is detected. */
  private static long cpus(Knobs knobs, Host host) throws InputException {
    int present = host.topology().cpus().size();
    long cpus = knobs.integer(Knob.NUM_CPUS, 0, MOST_CPUS);
    cpus = cpus == 0 ? present : cpus;
    long most = knobs.integer(Knob.MAX_NUM_CPUS, 0, MOST_CPUS);
    cpus = most == 0 ? cpus : Math.min(cpus, most);
    if (cpus > present) {
      knobs.warn(
          Knob.NUM_CPUS,
          ("NUM_CPUS is %s but there are %s here, so slots share the CPUs by weight instead of"
                  + " owning them")
              .formatted(cpus, present));
    }
    return cpus;
  }

  private static long memoryMib(Knobs knobs, Host host) throws InputException {
    long memory = knobs.size(Knob.MEMORY, Sizes.MIB);
    memory = memory == 0 ? host.memoryMib() : memory;
    if (memory > host.memoryMib()) {
      knobs.warn(
          Knob.MEMORY,
          ("MEMORY is %s but there is %s here, so jobs within their limits may still run the"
                  + " machine out of memory")
              .formatted(Sizes.formatMib(memory), Sizes.formatMib(host.memoryMib())));
    }
    long reserved = knobs.size(Knob.RESERVED_MEMORY, Sizes.MIB);
    if (reserved >= memory) {
      throw knobs.wrong(
          Knob.RESERVED_MEMORY,
          "%s leaves nothing of %s for jobs; reserve less (a bare number is MiB)"
              .formatted(Sizes.formatMib(reserved), Sizes.formatMib(memory)));
    }
    return memory - reserved;
  }

  private static long diskKib(Knobs knobs, Host host, SetupEnvironment environment)
      throws InputException {
    if (knobs.text(Knob.DISK).isPresent()) {
      return knobs.size(Knob.DISK, Sizes.KIB);
    }
    String execute =
        knobs.isAssigned(Knob.EXECUTE)
            ? knobs.absolutePath(Knob.EXECUTE).orElse("/")
            : knobs.verbatim(Knob.EXECUTE).orElse("/");
    long free = environment.freeDiskKib(execute, knobs.place(Knob.EXECUTE));
    long reserved = knobs.size(Knob.RESERVED_DISK, Sizes.MIB);
    if (knobs.text(Knob.RESERVED_DISK).isEmpty()
        && environment.sharesDiskWithState(execute, knobs.place(Knob.EXECUTE))) {
      // A small disk still has something to offer.
      free -= Math.min(stateKib(ReportingKnobs.read(knobs)), free / 4);
    }
    return Math.max(0, Math.min(free, host.diskLimitKib().orElse(free)) - reserved * 1024);
  }

  private static long stateKib(Reporting reporting) {
    double historyBytes = (double) reporting.historyBytes() * (reporting.historyRotations() + 1);
    return (long) (RECORDS_KIB + historyBytes / 1024);
  }
}
