package allot.core.schedule;

import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.classad.Value;
import allot.core.gpu.GpuShares;
import allot.core.job.MemoryRange;
import allot.core.job.WholeCores;
import allot.core.match.Sizing;
import allot.core.quota.Charges;
import allot.core.quota.Meter;
import allot.core.resource.Amounts;
import allot.core.resource.Quantities;
import allot.core.resource.Share;
import allot.core.slot.Machine;
import allot.core.slot.Partition;
import allot.core.slot.Weights;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * What a kind of job is known to need without evaluating anything. A pass rules out most of a long
 * queue by these numbers alone.
 */
final class Demand {
  private final ClassAd job;
  private final Amounts least;
  private final boolean exact;
  private final long weight;
  private final long leastWeight;

  /** Made when a cap first calls for them. */
  private volatile @Nullable Map<Meter, Long> leastCharges;

  Demand(ClassAd job, Machine machine) {
    Amounts asked = Amounts.NONE;
    Amounts sure = Amounts.NONE;
    boolean known = isCarvedByAmountsAlone(job, machine);
    for (String resource : machine.resources()) {
      OptionalLong request = amount(resource, job, machine);
      boolean stands = request.isPresent() && isNeverRoundedDown(resource, machine);
      long fewest = resource.equals(Amounts.CPUS) ? 1 : 0;
      long amount = Math.max(fewest, request.orElse(0));
      asked = asked.with(resource, amount);
      sure = sure.with(resource, stands ? amount : fewest);
      known &= stands && (amount == 0 || !isChosenAmong(resource, job));
    }
    boolean byCpus = Weights.areCpus(machine);
    this.job = job;
    this.least = sure;
    this.exact = known && sure.memoryMib() > 0;
    this.weight =
        byCpus ? Charges.thousandths((double) asked.cpus()) : Weights.ofAmounts(machine, asked);
    this.leastWeight = byCpus ? Charges.thousandths((double) sure.cpus()) : 0;
  }

  /** Whether every job has the same demand on both. */
  static boolean isTheSameOn(Machine one, Machine other) {
    return one.layout().equals(other.layout())
        && one.settings().defaultRequests().equals(other.settings().defaultRequests());
  }

  /** No slot with less than this free has room for the job. */
  Amounts least() {
    return least;
  }

  /** Whether the job lacks room in a partitionable slot exactly where that has less than this. */
  boolean isExact() {
    return exact;
  }

  /** The SLOT_WEIGHT of the numbers that it asks for, which is near enough to order it by. */
  double weight() {
    return (double) weight / Meter.UNIT;
  }

  /** What it is charged at the least, if it counts against its user's and groups' quotas. */
  Map<Meter, Long> leastCharges() {
    Map<Meter, Long> charges = leastCharges;
    if (charges == null) {
      charges = Charges.of(job, Share.NONE.withAmounts(least), leastWeight);
      leastCharges = charges;
    }
    return charges;
  }

  /** The request or its default, if that is a whole number which sizing cannot lower. */
  private static OptionalLong amount(String resource, ClassAd job, Machine machine) {
    boolean memory = resource.equals(Amounts.MEMORY);
    if (memory
        ? MemoryRange.isAskedBy(job)
        : Quantities.isGpu(resource) && GpuShares.memoryWanted(job) > 0) {
      return OptionalLong.empty();
    }
    Expr request = job.lookup(Sizing.requestFor(resource));
    if (request == null) {
      if (memory || job.lookup(Sizing.REQUIREMENTS) != null) {
        return OptionalLong.empty();
      }
      request = machine.settings().defaultRequests().getOrDefault(resource, Expr.of(Value.of(0)));
    }
    return request instanceof Expr.Literal literal
            && literal.value() instanceof Value.Int number
            && number.value() >= 0
        ? OptionalLong.of(Math.min(number.value(), Long.MAX_VALUE / Share.WHOLE))
        : OptionalLong.empty();
  }

  private static boolean isNeverRoundedDown(String resource, Machine machine) {
    for (Partition slot : machine.partitions()) {
      Expr rule = slot.spec().policy().modifyRequest().get(resource);
      if (rule != null && !quantizes(rule, Sizing.requestFor(resource))) {
        return false;
      }
    }
    return true;
  }

  private static boolean quantizes(Expr rule, String request) {
    return rule instanceof Expr.Call call
        && call.name().equalsIgnoreCase("quantize")
        && call.arguments().size() == 2
        && call.arguments().get(0) instanceof Expr.Reference amount
        && amount.name().equalsIgnoreCase(request);
  }

  private static boolean isChosenAmong(String resource, ClassAd job) {
    return Quantities.isGpu(resource) || job.lookup("Require" + resource) != null;
  }

  private static boolean isCarvedByAmountsAlone(ClassAd job, Machine machine) {
    return job.lookup(Sizing.REQUIREMENTS) == null
        && job.lookup(WholeCores.ATTRIBUTE) == null
        && machine.settings().shortJobs().keptGpus() == 0
        && machine.partitions().stream().noneMatch(slot -> slot.spec().policy().mustModify());
  }
}
