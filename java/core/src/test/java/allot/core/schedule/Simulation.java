package allot.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.job.Origin;
import allot.core.quota.Charges;
import allot.core.quota.MemberList;
import allot.core.quota.Membership;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import allot.core.slot.Machine;
import allot.core.submit.RequestReader;
import allot.core.submit.RequestSources;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

/** Drives the scheduler as the agent does, on a made-up machine with a clock that tests move. */
final class Simulation {
  SchedulerState state;
  long now = Node.NOW;
  final List<Claim> started = new ArrayList<>();
  private long lastNumber;

  Simulation(String... configuration) throws InputException {
    state = SchedulerState.of(Allocations.empty(Node.machine(configuration)));
  }

  /** Options are written as they travel: {@code cpus=4}. */
  Job job(String user, Origin origin, String... options) throws InputException {
    Machine machine = state.allocations().machine();
    RequestSources sources = RequestSources.ofOptions(List.of(options));
    ClassAd ad = RequestReader.read(sources, machine.customResources()).ad();
    lastNumber++;
    ad = JobAds.submitted(ad, lastNumber, new JobAds.Caller(user, "node", 1, List.of()), now);
    ad = Charges.withFixedLimits(JobAds.withLimits(ad, OptionalLong.empty(), true, now), now);
    ad =
        origin instanceof Origin.InsideJob inside
            ? Membership.inherit(
                ad, state.allocations().claimOf(inside.number()).job().ad(), now, new ArrayList<>())
            : Membership.enrol(
                ad,
                machine.settings().quotas(),
                entry -> MemberList.covers(entry, user, Set.of(user + "s"), Map.of()),
                now);
    return new Job(lastNumber, ad, origin);
  }

  Decision submit(Job job) {
    DecisionEvaluator evaluator = new DecisionEvaluator(state, now);
    Decision decision = evaluator.on(job);
    state = evaluator.schedulerState();
    if (decision instanceof Decision.Start start) {
      state = state.started(start.claim());
      started.add(start.claim());
    } else if (decision instanceof Decision.Wait) {
      state = state.queued(job);
      if (state.wouldReserveFor(job, now)) {
        pass();
      }
    }
    return decision;
  }

  Job starts(String user, String... options) throws InputException {
    Job job = job(user, Origin.ANYWHERE, options);
    assertThat(submit(job)).isInstanceOf(Decision.Start.class);
    return job;
  }

  Job waits(String user, String... options) throws InputException {
    Job job = job(user, Origin.ANYWHERE, options);
    assertThat(submit(job)).isInstanceOf(Decision.Wait.class);
    assertThat(runs(job)).isFalse();
    return job;
  }

  String refused(String user, String... options) {
    try {
      return ((Decision.Refuse) submit(job(user, Origin.ANYWHERE, options))).reason();
    } catch (InputException e) {
      return e.getMessage();
    }
  }

  String reason(Job job) {
    return ((Decision.Wait) new DecisionEvaluator(state, now).on(job)).reason();
  }

  boolean runs(Job job) {
    return state.allocations().claimOf(job.number()) != null;
  }

  void end(Job... jobs) {
    for (Job job : jobs) {
      state = state.without(job.number(), now);
      pass();
    }
  }

  void after(long seconds) {
    now += seconds;
    pass();
  }

  void reconfigure(String... configuration) throws InputException {
    state = state.on(Node.machine(configuration));
    pass();
  }

  void follow(Calendar calendar) {
    state = state.with(calendar);
    pass();
  }

  void pass() {
    Scheduler.Pass pass = Scheduler.pass(state, now);
    state = pass.schedulerState();
    started.addAll(pass.started());
  }
}
