package allot.core.explain;

import allot.classad.Allowance;
import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.classad.Exprs;
import allot.classad.Value;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.match.Clause;
import allot.core.match.Matcher;
import allot.core.match.Obstacle;
import allot.core.match.Outcome;
import allot.core.match.Sizing;
import allot.core.resource.Amounts;
import allot.core.resource.Quantities;
import allot.core.schedule.Decision;
import allot.core.schedule.DecisionEvaluator;
import allot.core.slot.Machine;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Searches for the smallest change that lets a request run. Each obstacle suggests changes, the
 * cheapest is tried first, and each is checked with the real matcher.
 */
final class Remedies {
  private static final int MAX_TRIES = 200;
  private static final int MAX_OPERANDS = 16;

  /** Changing an amount by all of itself costs 1. */
  private static final double COST_OF_ATTRIBUTE = 1;

  private static final double COST_OF_DROPPING = 2;
  private static final double COST_OF_A_STEP = 0.1;

  /**
   * A changed request.
   *
   * @param changes how to say each change, by what it changes
   */
  private record Attempt(ClassAd ad, Map<String, String> changes, double cost) {
    Attempt with(String key, String words, ClassAd changed, double extra) {
      Map<String, String> all = new LinkedHashMap<>(changes);
      all.put(key, words);
      return new Attempt(changed, all, cost + COST_OF_A_STEP + extra);
    }
  }

  private final Machine machine;
  private final Matcher matcher;
  private final Allowance steps;
  private final PriorityQueue<Attempt> pending =
      new PriorityQueue<>(Comparator.comparingDouble(Attempt::cost));

  private Remedies(Machine machine, Matcher matcher, Allowance steps) {
    this.machine = machine;
    this.matcher = matcher;
    this.steps = steps;
  }

  static List<String> advice(DecisionEvaluator evaluator, Job job, boolean never, Allowance steps) {
    Machine machine = evaluator.schedulerState().allocations().machine();
    List<Matcher> slots = evaluator.admission(job).distinctSlots();
    Predicate<ClassAd> starts = ad -> evaluator.on(job.withAd(ad)) instanceof Decision.Start;
    Optional<String> forNow = cheapest(machine, slots, job, steps, starts);
    if (forNow.isPresent()) {
      return List.of("The smallest change that lets it start now: " + forNow.get());
    }
    List<Matcher> emptied = slots.stream().map(Matcher::emptied).toList();
    if (!never
        && emptied.stream().anyMatch(slot -> slot.match(job.ad(), steps) instanceof Outcome.Fit)) {
      return List.of("No change to the request lets it start now; it runs once jobs have ended.");
    }
    Predicate<ClassAd> runs = ad -> !(evaluator.on(job.withAd(ad)) instanceof Decision.Refuse);
    return List.of(
        cheapest(machine, emptied, job, steps, runs)
            .map(change -> "The smallest change that lets it run once jobs have ended: " + change)
            .orElse("No change to the request was found that lets it run."));
  }

  private static Optional<String> cheapest(
      Machine machine, List<Matcher> slots, Job job, Allowance steps, Predicate<ClassAd> allowed) {
    return slots.stream()
        .flatMap(slot -> new Remedies(machine, slot, steps).search(job.ad()).stream())
        .filter(attempt -> allowed.test(attempt.ad()))
        .min(Comparator.comparingDouble(Attempt::cost))
        .filter(attempt -> !attempt.changes().isEmpty())
        .map(attempt -> String.join(", and ", attempt.changes().values()));
  }

  private Optional<Attempt> search(ClassAd original) {
    Set<Map<String, String>> tried = new HashSet<>();
    pending.add(new Attempt(original, Map.of(), 0));
    while (!pending.isEmpty() && tried.size() < MAX_TRIES && !steps.isSpent()) {
      Attempt attempt = pending.remove();
      if (!tried.add(attempt.changes())) {
        continue;
      }
      Outcome outcome = matcher.match(attempt.ad(), steps);
      if (outcome instanceof Outcome.Fit) {
        return Optional.of(attempt);
      } else if (outcome instanceof Obstacle.Shortage shortage) {
        askForLess(attempt, shortage);
      } else if (outcome instanceof Obstacle.Start start) {
        Clause.firstFailing(start.expr(), start.slot(), start.job(), steps)
            .ifPresent(clause -> satisfyStart(attempt, clause));
      } else if (outcome instanceof Obstacle.Requirements unmet) {
        Clause.firstFailing(unmet.expr(), unmet.job(), unmet.slot(), steps)
            .ifPresent(clause -> satisfyRequirements(attempt, unmet.expr(), clause));
      }
    }
    return Optional.empty();
  }

  private void askForLess(Attempt attempt, Obstacle.Shortage shortage) {
    for (String resource : shortage.asked().names()) {
      long free = shortage.free().get(resource);
      if (shortage.asked().get(resource) > free) {
        askFor(attempt, resource, free);
        // Where rounding up is compulsory, the last whole step is the most that can be had.
        askFor(attempt, resource, free - free % 128);
        askFor(attempt, resource, Long.highestOneBit(free));
        return;
      }
    }
  }

  private void satisfyStart(Attempt attempt, Clause clause) {
    List<Value> operands = operandsOf(clause);
    askForAny(attempt, clause, operands);
    for (Clause.Attribute attribute : clause.attributes()) {
      Expr.Reference reference = attribute.reference();
      String name = reference.name();
      // A bare name that the slot lacks may be the administrator's slip, and is not pointed out.
      boolean theJobs =
          reference.scope() == Expr.Scope.TARGET
              || (clause.my().lookup(name) == null && attempt.ad().lookup(name) != null);
      if (theJobs && !JobAds.isFact(name) && resourceOf(name).isEmpty()) {
        List<Value> values = new ArrayList<>(List.of(Value.of(true), Value.of(false)));
        values.addAll(0, operands);
        for (Value value : values) {
          String words =
              name.equalsIgnoreCase(JobAds.MAX_RUNTIME)
                  ? "-t " + value
                  : "-a '+" + name + " = " + Clause.brief(value.toString()) + "'";
          ClassAd changed = attempt.ad().overlay().put(name, value).build();
          pending.add(
              attempt.with(name, words, changed, COST_OF_ATTRIBUTE + pending.size() * 1e-6));
        }
      }
    }
  }

  private void satisfyRequirements(Attempt attempt, Expr requirements, Clause clause) {
    askForAny(attempt, clause, operandsOf(clause));
    Expr rest = Expr.of(Value.of(true));
    for (Expr other : Exprs.conjuncts(requirements)) {
      if (!other.equals(clause.expr())) {
        rest = new Expr.Binary(Expr.Operator.AND, rest, new Expr.Parens(other));
      }
    }
    String words = "drop `" + clause.text() + "` from its Requirements";
    ClassAd changed = attempt.ad().overlay().put(Sizing.REQUIREMENTS, rest).build();
    pending.add(attempt.with(clause.text(), words, changed, COST_OF_DROPPING));
  }

  /** Tries each resource that the clause names at each number that it is compared with. */
  private void askForAny(Attempt attempt, Clause clause, List<Value> operands) {
    for (Clause.Attribute attribute : clause.attributes()) {
      Optional<String> resource = resourceOf(attribute.reference().name());
      for (Value operand : resource.isEmpty() ? List.<Value>of() : operands) {
        if (operand instanceof Value.Int number) {
          askFor(attempt, resource.get(), number.value());
        }
      }
    }
  }

  private void askFor(Attempt attempt, String resource, long wanted) {
    boolean needed = resource.equals(Amounts.CPUS) || resource.equals(Amounts.MEMORY);
    Sizing sizing = matcher.size(attempt.ad(), steps);
    long before = sizing.amounts().get(resource);
    long units = wanted / sizing.unitOf(resource);
    long amount = units * sizing.unitOf(resource);
    if (amount < (needed ? 1 : 0) || amount == before) {
      return;
    }
    String words =
        "ask for %s (%s)"
            .formatted(Quantities.phrase(resource, amount), Quantities.option(resource, units));
    ClassAd changed = attempt.ad().overlay().put(Sizing.requestFor(resource), units).build();
    double cost = Math.abs(amount - before) / (double) Math.max(amount, before);
    pending.add(
        attempt.with(resource, amount == 0 ? "ask for no " + resource : words, changed, cost));
  }

  private Optional<String> resourceOf(String attribute) {
    return machine.resources().stream()
        .filter(
            name ->
                attribute.equalsIgnoreCase(name)
                    || attribute.equalsIgnoreCase(Sizing.requestFor(name)))
        .findFirst();
  }

  /** The values that a clause compares, each number with its neighbours for strict comparisons. */
  private List<Value> operandsOf(Clause clause) {
    List<Value> values = new ArrayList<>();
    List<Expr> parts = new ArrayList<>(List.of(clause.expr()));
    for (int i = 0; i < parts.size() && i < 4 * MAX_OPERANDS; i++) {
      Expr part = parts.get(i);
      if (part instanceof Expr.Reference own && resourceOf(own.name()).isPresent()) {
        // The amount that is being changed is no target to aim for.
        continue;
      }
      if (part instanceof Expr.Parens parens) {
        parts.add(parens.inner());
      } else if (part instanceof Expr.Binary binary) {
        parts.addAll(List.of(binary.left(), binary.right()));
      } else if (part instanceof Expr.Reference reference
          && reference.scope() != Expr.Scope.TARGET) {
        Optional.ofNullable(clause.my().lookup(reference.name())).ifPresent(parts::add);
      }
      Value value = steps.evaluate(part, clause.my(), clause.target());
      if (value.number().isPresent()) {
        long number = (long) value.number().getAsDouble();
        values.addAll(List.of(Value.of(number), Value.of(number + 1), Value.of(number - 1)));
      } else if (value.string().isPresent()) {
        values.add(value);
      }
    }
    return values.stream().distinct().limit(MAX_OPERANDS).toList();
  }
}
