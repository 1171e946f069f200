package allot.core.match;

import allot.classad.Allowance;
import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.classad.Value;
import allot.core.gpu.Card;
import allot.core.gpu.GpuShares;
import allot.core.job.MemoryRange;
import allot.core.job.WholeCores;
import allot.core.machine.CustomResource;
import allot.core.resource.Amounts;
import allot.core.resource.Gpus;
import allot.core.resource.Quantities;
import allot.core.resource.Share;
import allot.core.slot.Machine;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * How much a job wants from one slot.
 *
 * @param ad the job's ad, with a number for each of its requests
 * @param defaultMemory whether the memory is the configuration's choice
 * @param fault why some request is no amount at all, if one is not
 */
public record Sizing(ClassAd ad, Amounts amounts, boolean defaultMemory, @Nullable Obstacle fault) {
  public static final String REQUIREMENTS = "Requirements";

  /** What a request for no memory at all is given, as HTCondor's rounding would. */
  private static final long LEAST_MEMORY_MIB = 128;

  /** Every job of HTCondor's has these, so sites use them with no guard for undefined. */
  private static final List<String> ZERO_UNLESS_SET =
      List.of("ImageSize", "JobPrio", "NumJobStarts");

  public static String requestFor(String resource) {
    return "Request" + resource;
  }

  /** Takes what the job asked for; failing that, its Requirements' bound or the default. */
  static Sizing of(Machine machine, ClassAd job, ClassAd slot, Allowance steps) {
    ClassAd.Builder zeros = job.overlay();
    for (String name : ZERO_UNLESS_SET) {
      if (job.lookup(name) == null) {
        zeros.put(name, 0L);
      }
    }
    long gpuMib = GpuShares.memoryWanted(job);
    for (CustomResource gpus : gpuMib > 0 ? machine.layout().gpus() : List.<CustomResource>of()) {
      // Defaults go by the part of the largest card. The part that is booked depends on the card.
      long part = Share.WHOLE;
      for (ClassAd card : gpus.propertiesById().values()) {
        part = Math.min(part, GpuShares.partWith(gpuMib, Card.number(card, Card.MEMORY)));
      }
      zeros.put(requestFor(gpus.name()), Gpus.amount(part));
    }
    ClassAd filled = zeros.build();
    boolean defaultMemory = false;
    for (String resource : machine.resources()) {
      if (job.lookup(requestFor(resource)) == null) {
        Expr standard = machine.settings().defaultRequests().get(resource);
        Value value = standard == null ? null : steps.evaluate(standard, filled, slot);
        Value bounded = raisedByRequirements(resource, value, filled, slot, steps);
        defaultMemory |= resource.equals(Amounts.MEMORY) && bounded == null;
        value = bounded == null ? value : bounded;
        if (value != null) {
          filled = filled.overlay().put(requestFor(resource), value).build();
        }
      }
      if (resource.equals(Amounts.CPUS)) {
        filled = inThreads(machine, filled, slot, steps);
      }
    }
    return evaluated(machine, filled, slot, defaultMemory, steps);
  }

  /** Turns a request for whole cores into one for their threads, before any default reads it. */
  private static ClassAd inThreads(Machine machine, ClassAd job, ClassAd slot, Allowance steps) {
    Expr whole = job.lookup(WholeCores.ATTRIBUTE);
    if (whole == null || WholeCores.appliesTo(job) || !steps.evaluate(whole, job, slot).isTrue()) {
      return job;
    }
    String name = requestFor(Amounts.CPUS);
    Expr request = job.lookup(name);
    long cores = request == null ? 1 : wholeAmount(steps.evaluate(request, job, slot));
    long threads = machine.host().topology().threadsPerCore();
    return cores < 0
        ? job
        : job.overlay()
            .put(name, Math.min(Math.max(1, cores), Integer.MAX_VALUE) * threads)
            .put(WholeCores.CPUS_PER_CORE, threads)
            .build();
  }

  private static @Nullable Value raisedByRequirements(
      String resource, @Nullable Value standard, ClassAd job, ClassAd slot, Allowance steps) {
    Expr requirements = job.lookup(REQUIREMENTS);
    if (requirements == null) {
      return null;
    }
    // `Memory >= RequestMemory` is about the default, so the default has to be in view.
    ClassAd view =
        standard == null ? job : job.overlay().put(requestFor(resource), standard).build();
    Optional<LowerBounds.Bound> bound =
        new LowerBounds(resource, view, slot, steps).in(requirements);
    double usual = standard == null ? 0 : standard.number().orElse(0);
    if (bound.isEmpty() || (!bound.get().exact() && bound.get().amount() <= usual)) {
      return null;
    }
    return Value.of(bound.get().amount());
  }

  private static Sizing evaluated(
      Machine machine, ClassAd job, ClassAd slot, boolean defaultMemory, Allowance steps) {
    ClassAd.Builder numbers = job.overlay();
    Amounts amounts = Amounts.NONE;
    for (String resource : machine.resources()) {
      String name = requestFor(resource);
      long amount = 0;
      Expr request = job.lookup(name);
      if (request != null) {
        Value value = steps.evaluate(request, job, slot);
        boolean needed = resource.equals(Amounts.CPUS) || resource.equals(Amounts.MEMORY);
        amount = value.isUndefined() && !needed ? 0 : wholeAmount(value);
        if (amount < 0) {
          return new Sizing(job, amounts, defaultMemory, new Obstacle.NoAmount(name, value));
        }
        long part = isDivisible(machine, resource) ? partIn(value) : Share.WHOLE;
        numbers.put(name, part < Share.WHOLE ? Gpus.amount(part) : Value.of(amount));
      } else if (resource.equals(Amounts.DISK)) {
        numbers.put(name, 0L);
      }
      amounts = amounts.with(resource, amount);
    }
    return new Sizing(numbers.build(), amounts, defaultMemory, null);
  }

  /**
   * A job that named no memory should not wait for somebody to delete a file. With less than half
   * of its default, though, it is likelier to be killed than to finish.
   */
  Sizing withDefaultMemoryAtMost(long mib) {
    if (!defaultMemory || mib >= amounts.memoryMib() || 2 * mib < amounts.memoryMib()) {
      return this;
    }
    ClassAd job = ad.overlay().put(requestFor(Amounts.MEMORY), mib).build();
    return new Sizing(job, amounts.with(Amounts.MEMORY, mib), true, fault);
  }

  /** With the ceiling of a booking that follows use, or with none. */
  Sizing withCeiling(OptionalLong mib) {
    if (mib.isEmpty() && ad.lookup(MemoryRange.CEILING) == null) {
      return this;
    }
    ClassAd.Builder job = ad.toBuilder().remove(MemoryRange.CEILING);
    mib.ifPresent(ceiling -> job.put(MemoryRange.CEILING, ceiling));
    return new Sizing(job.build(), amounts, defaultMemory, fault);
  }

  /** The same request after the MODIFY_REQUEST_EXPR_* of a slot's type. */
  Sizing rounded(Map<String, Expr> rules, ClassAd slot, Allowance steps) {
    ClassAd job = ad;
    Amounts result = amounts;
    // Alphabetical, which is also HTCondor's order for CPUs, disk and memory.
    for (String resource : amounts.names()) {
      Expr rule = rules.get(resource);
      boolean unasked = amounts.get(resource) == 0 && resource.equals(Amounts.DISK);
      if (rule != null && !unasked && job.lookup(requestFor(resource)) != null) {
        long amount = wholeAmount(steps.evaluate(rule, job, slot));
        if (amount >= 0 && amount != result.get(resource)) {
          result = result.with(resource, amount);
          job = job.overlay().put(requestFor(resource), amount).build();
        }
      }
    }
    return new Sizing(job, result, defaultMemory, fault);
  }

  /** The thousandths of one card that the job wants, or {@link Share#WHOLE} for whole cards. */
  public long partOf(String resource) {
    return Quantities.isGpu(resource)
            && ad.lookup(requestFor(resource)) instanceof Expr.Literal request
        ? partIn(request.value())
        : Share.WHOLE;
  }

  /** How much of a resource each unit of the job's own request stands for. */
  public long unitOf(String resource) {
    return resource.equals(Amounts.CPUS) ? WholeCores.cpusPerUnit(ad) : 1;
  }

  /** Cards that are only counted cannot be told apart, so two shares could not be put on one. */
  private static boolean isDivisible(Machine machine, String resource) {
    return Quantities.isGpu(resource)
        && machine.layout().resources().stream()
            .anyMatch(named -> named.name().equals(resource) && !named.propertiesById().isEmpty());
  }

  private static long partIn(Value request) {
    double cards = request.number().orElse(0);
    return cards > 0 && cards < 1 ? Math.max(1, Math.round(cards * Share.WHOLE)) : Share.WHOLE;
  }

  /** The amounts, made large enough for a process to run in. */
  public Amounts usable() {
    Amounts usable = amounts.cpus() > 0 ? amounts : amounts.with(Amounts.CPUS, 1);
    return usable.memoryMib() > 0 ? usable : usable.with(Amounts.MEMORY, LEAST_MEMORY_MIB);
  }

  /** Rounded up, or -1 for anything but a number that is not negative. */
  private static long wholeAmount(Value value) {
    OptionalDouble number = value.number();
    return number.isPresent() && number.getAsDouble() >= 0
        ? (long) Math.ceil(number.getAsDouble())
        : -1;
  }
}
