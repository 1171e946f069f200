package allot.core.explain;

import allot.classad.Allowance;
import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.core.job.Job;
import allot.core.job.MemoryRange;
import allot.core.job.WholeCores;
import allot.core.match.Clause;
import allot.core.match.Matcher;
import allot.core.match.Obstacle;
import allot.core.match.Outcome;
import allot.core.match.Sizing;
import allot.core.resource.Amounts;
import allot.core.resource.Gpus;
import allot.core.resource.Quantities;
import allot.core.resource.Share;
import allot.core.schedule.Admission;
import allot.core.schedule.Decision;
import allot.core.schedule.DecisionEvaluator;
import allot.core.schedule.Forecast;
import allot.core.schedule.Scheduler;
import allot.core.schedule.SchedulerState;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import allot.core.slot.Machine;
import allot.core.slot.Offer;
import allot.core.slot.SlotAds;
import allot.core.submit.Durations;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The text of {@code allot explain}: the verdict, every test behind it, and what would change it.
 */
public final class Explanation {
  private static final int MAX_SLOTS = 8;
  private static final long MAX_STEPS = 10_000_000;
  private static final String ROW = "  %-12s %12s %12s %12s%s";

  private final List<String> lines = new ArrayList<>();
  private final Machine machine;
  private final Job job;
  private final long now;
  private final Allowance steps;
  private Optional<String> never = Optional.empty();

  private Explanation(Allocations allocations, Job job, long now) {
    this.machine = allocations.machine();
    this.job = job;
    this.now = now;
    this.steps = new Allowance(MAX_STEPS, now);
  }

  /**
   * Explains a job that waits or runs, or a request that has not been submitted.
   *
   * @param subject how the first sentence should name it
   */
  public static Explanation of(SchedulerState state, Job job, String subject, long now) {
    Allocations allocations = state.allocations();
    Explanation explanation = new Explanation(allocations, job, now);
    Claim claim = allocations.claimOf(job.number());
    if (claim == null) {
      explanation.pending(state, subject);
    } else {
      explanation.running(claim, subject);
    }
    return explanation;
  }

  public List<String> lines() {
    return List.copyOf(lines);
  }

  /** Why the job would be refused at once, if it would. */
  public Optional<String> refusal() {
    return never;
  }

  private void running(Claim claim, String subject) {
    String since = Durations.format(Math.max(0, now - claim.startedAt()));
    lines.add(subject + " has run for " + since + " in " + holding(claim) + ".");
    ClassAd slot = SlotAds.claimed(machine, claim).build();
    lines.add("");
    lines.add(claim.slot());
    if (claim.depth() == 0) {
      clauses("START", machine.homeOf(claim).spec().policy().start(), slot, claim.job().ad());
    }
    requirements(claim.job().ad(), slot);
  }

  private void pending(SchedulerState state, String subject) {
    DecisionEvaluator evaluator = new DecisionEvaluator(state, now);
    Admission admission = evaluator.admission(job);
    Decision decision = evaluator.on(job);
    if (decision instanceof Decision.Start start) {
      lines.add(subject + " would start now, in " + holding(start.claim()) + ".");
    } else if (decision instanceof Decision.Wait wait) {
      lines.add(subject + " has to wait: " + wait.reason() + ".");
      when(state);
    } else if (decision instanceof Decision.Refuse refusal) {
      never = Optional.of(refusal.reason());
      lines.add(subject + " can never run here: " + refusal.reason() + ".");
    }
    List<Matcher> slots = admission.distinctSlots();
    slots.stream().limit(MAX_SLOTS).forEach(this::slot);
    if (slots.size() > MAX_SLOTS) {
      lines.add("");
      lines.add("(" + (slots.size() - MAX_SLOTS) + " smaller slots are not shown.)");
    }
    // The reason says all there is to say of a job that has room and is held by something else.
    if (!state.pause().covers(job)
        && slots.stream().noneMatch(slot -> slot.match(job.ad(), steps) instanceof Outcome.Fit)
        && !(decision instanceof Decision.Start)) {
      lines.add("");
      lines.addAll(Remedies.advice(evaluator, job, decision instanceof Decision.Refuse, steps));
    }
  }

  private void when(SchedulerState state) {
    SchedulerState queued = state.backlog().has(job.number()) ? state : state.queued(job);
    Long start =
        Forecast.starts(Scheduler.pass(queued, now).schedulerState(), now).get(job.number());
    if (start != null) {
      lines.add(
          "It is expected to start within "
              + Durations.format(Math.max(0, start - now))
              + ", if no other job comes and each runs to its time limit.");
    }
  }

  private String holding(Claim claim) {
    Share share = claim.share();
    List<String> parts = new ArrayList<>();
    for (String resource : machine.resources()) {
      long amount = share.amounts().get(resource);
      String which =
          resource.equals(Amounts.CPUS) && !claim.cpusShared()
              ? share.cpus().toString()
              : String.join(",", share.idsOf(resource));
      if (amount > 0) {
        String phrase =
            Quantities.isGpu(resource)
                ? Gpus.format(share.thousandthsOf(resource)) + " " + resource
                : Quantities.phrase(resource, amount);
        if (resource.equals(Amounts.CPUS)) {
          phrase += WholeCores.remark(claim.job().ad(), amount);
        }
        parts.add(phrase + (which.isEmpty() ? "" : " [" + which + "]"));
      }
    }
    return claim.slot() + ", with " + String.join(", ", parts);
  }

  private void slot(Matcher matcher) {
    Offer offer = matcher.offer();
    lines.add("");
    lines.add(offer.name() + " (" + offer.kind().name().toLowerCase(Locale.ROOT) + ")");
    Sizing sizing = matcher.size(job.ad(), steps);
    if (sizing.fault() != null) {
      return;
    }
    resources(offer, sizing);
    Outcome outcome = matcher.match(job.ad(), steps);
    if (outcome instanceof Obstacle.Start start) {
      clauses("START", start.expr(), start.slot(), start.job());
    } else if (offer.kind() != Offer.Kind.ENCLOSING) {
      clauses("START", offer.home().spec().policy().start(), matcher.offeredAd(), sizing.ad());
    }
    Share share =
        matcher.atBest().match(job.ad(), steps) instanceof Outcome.Fit fit
            ? fit.share()
            : offer.kind() == Offer.Kind.STATIC
                ? offer.whole()
                : Share.NONE.withAmounts(sizing.usable());
    requirements(sizing.ad(), SlotAds.proposed(machine, offer, share));
  }

  private void resources(Offer offer, Sizing sizing) {
    lines.add(ROW.formatted("Resource", "Asked", "Free", "Total", ""));
    for (String resource : machine.resources()) {
      long asked =
          Math.min(sizing.usable().get(resource), Long.MAX_VALUE / Share.WHOLE)
              * sizing.partOf(resource);
      long free = offer.free().thousandthsOf(resource);
      long total = offer.whole().thousandthsOf(resource);
      boolean ceiling = resource.equals(Amounts.MEMORY) && MemoryRange.isAskedBy(sizing.ad());
      String shortage = ceiling ? "  (a ceiling)" : asked > free ? "  too little free" : "";
      String remark = asked > total ? "  more than there is" : shortage;
      if (resource.equals(Amounts.MEMORY) && sizing.defaultMemory()) {
        remark += "  (the default)";
      }
      String need = Quantities.amountInThousandths(resource, asked);
      String left = Quantities.amountInThousandths(resource, free);
      String all = Quantities.amountInThousandths(resource, total);
      lines.add(ROW.formatted(resource, need, left, all, remark));
    }
  }

  private void requirements(ClassAd ad, ClassAd slot) {
    Expr requirements = ad.lookup(Sizing.REQUIREMENTS);
    if (requirements != null) {
      clauses("Requirements, tested on the slot that the job gets", requirements, ad, slot);
    }
  }

  private void clauses(String title, Expr policy, ClassAd my, ClassAd target) {
    lines.add("  " + title);
    for (Clause clause : Clause.allOf(policy, my, target, steps)) {
      lines.add("    %-10s %s".formatted(clause.result(), clause.text()));
      clause.attributes().forEach(attribute -> lines.add(" ".repeat(17) + attribute));
    }
  }
}
