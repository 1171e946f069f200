package allot.core.machine.reader;

import allot.core.InputException;
import allot.core.Text;
import allot.core.knob.Knob;
import allot.core.knob.KnobName;
import allot.core.machine.LoginShare;
import allot.core.resource.Amounts;
import allot.core.submit.Sizes;
import allot.core.topology.CpuSet;
import allot.core.topology.Placement;
import allot.core.topology.Topology;
import java.util.OptionalDouble;

/** LOGIN_CPUS and LOGIN_MEMORY, which are taken out of the machine's totals. */
record LoginKnobs(long cpus, long memoryMib) {
  private static final Knob CPUS = Knob.LOGIN_CPUS;
  private static final Knob MEMORY = Knob.LOGIN_MEMORY;

  /** With less, nobody could log in to mend the configuration. */
  private static final long LEAST_MEMORY_MIB = 64;

  static LoginKnobs read(Knobs knobs, Amounts totals, Topology topology) throws InputException {
    return new LoginKnobs(
        cpus(knobs, totals.cpus(), topology.threadsPerCore()), memory(knobs, totals.memoryMib()));
  }

  /** A percentage comes to whole cores, since a login would slow a job on its core. */
  private static long cpus(Knobs knobs, long total, long threads) throws InputException {
    OptionalDouble part = part(knobs, CPUS);
    if (part.isPresent()) {
      return Math.min(total - 1, (long) Math.ceil(total * part.getAsDouble() / threads) * threads);
    }
    long cpus = knobs.integer(CPUS, 0, Totals.MOST_CPUS);
    if (cpus >= total) {
      throw knobs.wrong(CPUS, cpus + " leaves none of " + total + " for jobs; give logins fewer");
    }
    return cpus;
  }

  private static long memory(Knobs knobs, long total) throws InputException {
    OptionalDouble part = part(knobs, MEMORY);
    long mib =
        part.isPresent() ? (long) (total * part.getAsDouble()) : knobs.size(MEMORY, Sizes.MIB);
    if (mib >= total) {
      throw knobs.wrong(
          MEMORY,
          "%s leaves nothing of %s for jobs; give logins less (a bare number is MiB)"
              .formatted(Sizes.formatMib(mib), Sizes.formatMib(total)));
    }
    if (mib > 0 && mib < LEAST_MEMORY_MIB) {
      throw knobs.wrong(
          MEMORY,
          "nobody could log in with %s; write at least %sM, or 0 for no limit (a bare number is MiB)"
              .formatted(Sizes.formatMib(mib), LEAST_MEMORY_MIB));
    }
    return mib;
  }

  /** The fraction, if the knob is a percentage. */
  private static OptionalDouble part(Knobs knobs, KnobName knob) throws InputException {
    String text = knobs.text(knob).orElse("");
    if (!text.endsWith("%")) {
      return OptionalDouble.empty();
    }
    String number = text.substring(0, text.length() - 1).strip();
    if (!number.matches("\\d{1,2}(\\.\\d{1,6})?")) {
      throw knobs.wrong(knob, Text.quoted(text) + " is not a percentage below 100; write 10%, say");
    }
    return OptionalDouble.of(Double.parseDouble(number) / 100);
  }

  Amounts takeFrom(Amounts totals) {
    return totals.minus(Amounts.of(cpus, memoryMib, 0));
  }

  /** Jobs keep at least one real CPU, also where NUM_CPUS counts more than there are. */
  LoginShare placeOn(Topology topology) {
    int count = (int) Math.min(cpus, topology.cpus().size() - 1);
    CpuSet placed = count == 0 ? CpuSet.EMPTY : Placement.place(topology, topology.cpus(), count);
    return new LoginShare(placed, memoryMib);
  }
}
