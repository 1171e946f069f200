package allot.benchmarks;

import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.job.Origin;
import allot.core.schedule.Admission;
import allot.core.schedule.Scheduler;
import allot.core.schedule.SchedulerState;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.PriorityQueue;

/** Plays a trace through the agent's scheduler, which is told of a job's end only when it comes. */
public final class Replay {
  private static final long SHORTEST_RUN = 10;
  private static final double HOUR = 3600;
  private static final String ROW = "%-44s %22s %10s %13s%n";

  private static final String NO_GUESS = "FAIR_SHARE_GUESS_RUNTIME = false";
  private static final String FIRM = "FAIR_SHARE_TAKES_RESERVATION = false";

  private record End(long at, long job) {}

  private final Trace trace;
  private final PriorityQueue<End> ends =
      new PriorityQueue<>(Comparator.comparingLong(End::at).thenComparingLong(End::job));
  private final DoubleSummaryStatistics waits = new DoubleSummaryStatistics();
  private final DoubleSummaryStatistics slowdowns = new DoubleSummaryStatistics();
  private SchedulerState schedulerState;

  private Replay(Trace trace, String... knobs) throws IOException, InputException {
    this.trace = trace;
    List<String> lines = new ArrayList<>(List.of(knobs));
    lines.add("NUM_CPUS = " + trace.processors());
    schedulerState =
        SchedulerState.of(Allocations.empty(Samples.machine(lines.toArray(new String[0]))));
  }

  public static void main(String[] arguments) throws IOException, InputException {
    Trace trace;
    try {
      trace = Trace.read(Path.of(arguments[0]));
    } catch (IOException e) {
      System.err.println("replay: cannot read the trace " + arguments[0] + ": " + e);
      System.exit(1);
      return;
    }
    compare("", trace);
    new Replay(trace, NO_GUESS).play(true).print("only " + NO_GUESS);
    new Replay(trace, FIRM).play(true).print("only " + FIRM);
    new Replay(trace, "FAIR_SHARE = false").play(true).print("FAIR_SHARE = false");
    new Replay(trace, "FAIR_SHARE = false", "BACKFILL_ORDER = arrival")
        .play(true)
        .print("and BACKFILL_ORDER = arrival (EASY)");
    new Replay(trace).play(false).print("first fit, for comparison");
    if (trace.jobs().size() > 1) {
      compare("\nThe first half alone: ", trace.halves().get(0));
      compare("\nThe second half alone: ", trace.halves().get(1));
    }
  }

  private static void compare(String title, Trace trace) throws IOException, InputException {
    System.out.printf("%s%d jobs on %d CPUs%n", title, trace.jobs().size(), trace.processors());
    System.out.printf(ROW, "Policy", "Mean bounded slowdown", "Mean wait", "Longest wait");
    new Replay(trace).play(true).print("the default");
    new Replay(trace, NO_GUESS, FIRM).play(true).print("no guesses, and reservations are firm");
  }

  /** All that ends or comes in one second is known before anything starts in it. */
  private Replay play(boolean scheduled) {
    int next = 0;
    while (next < trace.jobs().size() || !ends.isEmpty()) {
      long now =
          Math.min(
              ends.isEmpty() ? Long.MAX_VALUE : ends.element().at(),
              next < trace.jobs().size() ? trace.jobs().get(next).submitted() : Long.MAX_VALUE);
      while (!ends.isEmpty() && ends.element().at() == now) {
        schedulerState = schedulerState.without(ends.remove().job(), now);
      }
      for (; next < trace.jobs().size() && trace.jobs().get(next).submitted() == now; next++) {
        schedulerState = schedulerState.queued(job(next));
      }
      Scheduler.Pass pass = scheduled ? Scheduler.pass(schedulerState, now) : firstFit(now);
      schedulerState = pass.schedulerState();
      pass.started().forEach(this::note);
    }
    if (!schedulerState.backlog().isEmpty()) {
      throw new IllegalStateException(schedulerState.backlog().size() + " jobs never started");
    }
    return this;
  }

  private Job job(int index) {
    Trace.Entry entry = trace.jobs().get(index);
    ClassAd request =
        ClassAd.builder()
            .put("RequestCpus", entry.cpus())
            .put(JobAds.MAX_RUNTIME, entry.limit())
            .build();
    JobAds.Caller caller = new JobAds.Caller(entry.user(), "trace", 1, List.of());
    return new Job(
        index, JobAds.submitted(request, index, caller, entry.submitted()), Origin.ANYWHERE);
  }

  /** Not a policy of allot's: whatever fits starts, in order of arrival. */
  private Scheduler.Pass firstFit(long now) {
    SchedulerState after = schedulerState;
    Admission admission = new Admission(after.allocations(), Origin.ANYWHERE, now);
    List<Claim> started = new ArrayList<>();
    for (Job job : schedulerState.backlog().jobs()) {
      Optional<Claim> claim = admission.claimFor(job);
      if (claim.isPresent()) {
        started.add(claim.get());
        after = after.started(claim.get());
        admission = new Admission(after.allocations(), Origin.ANYWHERE, now);
      }
    }
    return new Scheduler.Pass(after, started);
  }

  private void note(Claim claim) {
    Trace.Entry entry = trace.jobs().get((int) claim.job().number());
    long wait = claim.startedAt() - entry.submitted();
    waits.accept(wait / HOUR);
    slowdowns.accept(
        Math.max(1, (wait + entry.runTime()) / (double) Math.max(entry.runTime(), SHORTEST_RUN)));
    ends.add(new End(claim.startedAt() + entry.runTime(), claim.job().number()));
  }

  private void print(String policy) {
    System.out.printf(
        ROW,
        policy,
        String.format(Locale.ROOT, "%.1f", slowdowns.getAverage()),
        String.format(Locale.ROOT, "%.2f h", waits.getAverage()),
        String.format(Locale.ROOT, "%.1f h", waits.getMax()));
  }
}
