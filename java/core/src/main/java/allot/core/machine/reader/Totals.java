package allot.core.machine.reader;

import allot.core.InputException;
import allot.core.machine.Host;
import allot.core.machine.Reporting;
import allot.core.resource.Amounts;
import allot.core.submit.Sizes;
import java.util.OptionalLong;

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
    long cpus = knobs.integer("NUM_CPUS", 0, MOST_CPUS).orElse(0);
    cpus = cpus == 0 ? present : cpus;
    long most = knobs.integer("MAX_NUM_CPUS", 0, MOST_CPUS).orElse(0);
    cpus = most == 0 ? cpus : Math.min(cpus, most);
    if (cpus > present) {
      knobs.warn(
          "NUM_CPUS",
          ("NUM_CPUS is %s but there are %s here, so slots share the CPUs by weight instead of"
                  + " owning them")
              .formatted(cpus, present));
    }
    return cpus;
  }

  private static long memoryMib(Knobs knobs, Host host) throws InputException {
    long memory = knobs.size("MEMORY", Sizes.MIB).orElse(0);
    memory = memory == 0 ? host.memoryMib() : memory;
    if (memory > host.memoryMib()) {
      knobs.warn(
          "MEMORY",
          ("MEMORY is %s but there is %s here, so jobs within their limits may still run the"
                  + " machine out of memory")
              .formatted(Sizes.formatMib(memory), Sizes.formatMib(host.memoryMib())));
    }
    long reserved = knobs.size("RESERVED_MEMORY", Sizes.MIB).orElse(0);
    if (reserved >= memory) {
      throw knobs.wrong(
          "RESERVED_MEMORY",
          "%s leaves nothing of %s for jobs; reserve less (a bare number is MiB)"
              .formatted(Sizes.formatMib(reserved), Sizes.formatMib(memory)));
    }
    return memory - reserved;
  }

  private static long diskKib(Knobs knobs, Host host, SetupEnvironment environment)
      throws InputException {
    long stated = knobs.size("DISK", Sizes.KIB).orElse(-1);
    if (stated >= 0) {
      return stated;
    }
    String execute =
        knobs.isAssigned("EXECUTE")
            ? knobs.absolutePath("EXECUTE").orElse("/")
            : knobs.verbatim("EXECUTE").orElse("/");
    long free = environment.freeDiskKib(execute, knobs.place("EXECUTE"));
    OptionalLong reserved = knobs.size("RESERVED_DISK", Sizes.MIB);
    if (reserved.isEmpty() && environment.sharesDiskWithState(execute, knobs.place("EXECUTE"))) {
      // A small disk still has something to offer.
      free -= Math.min(stateKib(ReportingKnobs.read(knobs)), free / 4);
    }
    return Math.max(
        0, Math.min(free, host.diskLimitKib().orElse(free)) - reserved.orElse(0) * 1024);
  }

  private static long stateKib(Reporting reporting) {
    double historyBytes = (double) reporting.historyBytes() * (reporting.historyRotations() + 1);
    return (long) (RECORDS_KIB + historyBytes / 1024);
  }
}
