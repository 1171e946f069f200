package allot.core.schedule;

import static java.util.function.Predicate.not;

import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.job.Preemptible;
import allot.core.machine.Layout;
import allot.core.resource.Quantities;
import allot.core.resource.Share;
import allot.core.schedule.Preemption.Condition;
import allot.core.schedule.Preemption.Nomination;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import allot.core.slot.Offer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pcollections.TreePSet;

/**
 * Keeps the actual state while ordinary jobs are scheduled on one without the preemptible jobs, so
 * that those change nobody's turn. A job whose turn has come starts in the room that is free, or
 * else is nominated for the room of some victims.
 */
final class Preemptor {
  /** Only for its budgets of evaluation steps. */
  private final SchedulingRound rounds;

  private final List<Claim> started = new ArrayList<>();
  private final long now;
  private SchedulerState actual;

  /** The allocations once every nominated job has started, while those are known. */
  private @Nullable Allocations projected;

  Preemptor(SchedulingRound round, long now) {
    this.rounds = round;
    this.actual = round.state();
    this.now = now;
  }

  SchedulerState state() {
    return actual;
  }

  List<Claim> started() {
    return started;
  }

  /** A round on the machine as it will be for ordinary jobs, whose starts are carried out here. */
  SchedulingRound entitled() {
    Preemption preemption = actual.preemption();
    Set<Long> gone = new HashSet<>(preemption.preemptible());
    preemption.in(Condition.STUCK).forEach(gone::remove);
    gone.addAll(preemption.in(Condition.LEAVING));
    Backlog ordinary = actual.backlog().withoutPreemptible();
    for (Nomination nomination : preemption.nominations()) {
      ordinary = ordinary.without(nomination.job());
    }
    SchedulerState view = actual.seenAs(without(afterNominations(), gone), ordinary);
    return rounds.on(view).placingBy(this::place);
  }

  /** Takes over the reservations that were made in such a round. */
  void keepPrecedenceOf(SchedulingRound entitled) {
    actual = actual.with(entitled.state().precedence());
  }

  /** Starts the nominated jobs whose room is free, and drops those that no longer have any. */
  void reviewNominations() {
    List<Nomination> kept = new ArrayList<>();
    Set<Long> going = new HashSet<>(actual.preemption().in(Condition.LEAVING));
    List<Long> stuck = actual.preemption().in(Condition.STUCK);
    Allocations then = actual.allocations();
    for (Nomination old : actual.preemption().nominations()) {
      TreePSet<Long> awaited =
          old.awaited().minusAll(old.awaited().stream().filter(not(going::contains)).toList());
      Nomination fresh = new Nomination(old.job(), old.victims().minusAll(stuck), awaited);
      Optional<Allocations> after = after(fresh, then);
      if (after.isPresent()) {
        kept.add(fresh);
        going.addAll(fresh.victims());
        then = after.get();
      }
    }
    actual = actual.with(actual.preemption().with(kept));
    projected = then;
    for (Nomination nomination : kept) {
      claimNow(actual.backlog().job(nomination.job()), any -> true).ifPresent(this::start);
    }
  }

  /** The slot that is free for a job now, unless a drain or a nominated job needs it. */
  Optional<Claim> claimNow(Job job, Predicate<Claim> allowed) {
    return claimIn(actual.allocations(), job, allowed.and(this::leavesRoomForNominated));
  }

  void start(Claim claim) {
    started.add(claim);
    actual = actual.started(claim);
    projected = null;
  }

  private Optional<Claim> claimIn(Allocations allocations, Job job, Predicate<Claim> allowed) {
    Predicate<Claim> drainAllows = claim -> drainObstacle(allocations, claim).isEmpty();
    // A nominated job may take kept room, which its victims' replaces, but not a named card.
    Predicate<Claim> leavesNamedCards =
        claim ->
            claim.depth() > 0
                || Preemptible.is(job)
                || !actual.calendar().losesCardTo(claim, layout(), now);
    return rounds
        .on(actual.corrected(allocations))
        .claimFor(job, drainAllows.and(leavesNamedCards).and(allowed));
  }

  private Layout layout() {
    return actual.allocations().machine().layout();
  }

  Optional<String> drainObstacle(Allocations allocations, Claim claim) {
    return actual.calendar().drain().flatMap(drain -> drain.obstacle(allocations, claim, now));
  }

  private boolean leavesRoomForNominated(Claim claim) {
    List<Nomination> nominations = actual.preemption().nominations();
    if (nominations.isEmpty()) {
      return true;
    }
    Optional<Allocations> then = Optional.of(actual.allocations().with(claim));
    for (Nomination each : nominations) {
      if (each.job() != claim.job().number()) {
        then = then.flatMap(allocations -> after(each, allocations));
      } else {
        then = then.map(allocations -> withoutJobsOf(each, allocations));
      }
    }
    return then.isPresent();
  }

  /** Once a nomination's jobs have gone and its own has started; empty if it then could not. */
  private Optional<Allocations> after(Nomination nomination, Allocations before) {
    Allocations freed = withoutJobsOf(nomination, before);
    return claimIn(freed, actual.backlog().job(nomination.job()), any -> true).map(freed::with);
  }

  private Allocations afterNominations() {
    Allocations then = projected;
    if (then == null) {
      then = actual.allocations();
      for (Nomination each : actual.preemption().nominations()) {
        then = after(each, then).orElse(then);
      }
      projected = then;
    }
    return then;
  }

  private static Allocations withoutJobsOf(Nomination nomination, Allocations allocations) {
    Stream<Long> jobs = Stream.concat(nomination.awaited().stream(), nomination.victims().stream());
    return without(allocations, jobs.filter(job -> allocations.claimOf(job) != null).toList());
  }

  /** Their sub-jobs go too, since those may hold concurrency limits of their own. */
  private static Allocations without(Allocations allocations, Collection<Long> jobs) {
    Allocations rest = allocations;
    for (long job : jobs) {
      rest = rest.without(job);
    }
    if (!jobs.isEmpty() && rest.quotaUsage().hasCaps()) {
      for (Claim claim : rest.claims()) {
        if (claim.job().origin() instanceof Origin.InsideJob inside
            && rest.claimOf(inside.number()) == null) {
          rest = rest.without(claim.job().number());
        }
      }
    }
    return rest;
  }

  private Optional<Claim> place(Job job, Claim due, Predicate<Claim> allowed) {
    Optional<Claim> free = claimNow(job, allowed);
    free.ifPresent(this::start);
    return free.or(() -> nominate(job, due, allowed, List.of()));
  }

  /** Returns the claim that the job will have. */
  private Optional<Claim> nominate(Job job, Claim due, Predicate<Claim> allowed, List<Long> idle) {
    Preemption preemption = actual.preemption();
    TreePSet<Long> going = TreePSet.from(preemption.in(Condition.LEAVING));
    for (Nomination earlier : preemption.nominations()) {
      going = going.plusAll(earlier.victims());
    }
    Allocations then = without(afterNominations(), going.plusAll(idle));
    TreePSet<Long> all = preemption.preemptible().minusAll(preemption.in(Condition.STUCK));
    TreePSet<Long> ready = all.minusAll(preemption.in(Condition.RETIRING));
    Optional<List<Long>> victims = victimsAmong(ready, then, job, due, allowed);
    if (victims.isEmpty() && ready.size() < all.size()) {
      victims = victimsAmong(all, then, job, due, allowed);
    }
    // This fails too if the search has spent the user's steps, and so may have spared nobody.
    Optional<Claim> claim = victims.flatMap(jobs -> claimIn(without(then, jobs), job, allowed));
    if (claim.isPresent()) {
      TreePSet<Long> stopped = TreePSet.from(victims.orElseThrow()).plusAll(idle);
      actual = actual.nominating(new Nomination(job.number(), stopped, going), claim.get());
      projected = without(then, stopped).with(claim.get());
    }
    return claim;
  }

  /** Of as few, those on the cards that are reserved for the job by name come first. */
  private Optional<List<Long>> victimsAmong(
      Collection<Long> jobs, Allocations then, Job job, Claim due, Predicate<Claim> allowed) {
    Optional<List<Long>> fewest =
        choose(jobs, then, due, freed -> claimIn(freed, job, allowed).isPresent());
    Calendar calendar = actual.calendar();
    long own = calendar.ownCardsIn(due, layout(), now);
    if (fewest.isEmpty() || own == 0) {
      return fewest;
    }
    Predicate<Claim> onOwn = allowed.and(claim -> calendar.ownCardsIn(claim, layout(), now) >= own);
    return choose(jobs, then, due, freed -> claimIn(freed, job, onOwn).isPresent())
        .filter(victims -> victims.size() <= fewest.get().size())
        .or(() -> fewest);
  }

  private static Optional<List<Long>> choose(
      Collection<Long> jobs, Allocations allocations, Claim due, Predicate<Allocations> fits) {
    List<Claim> running = jobs.stream().map(allocations::claimOf).filter(Objects::nonNull).toList();
    Predicate<List<Claim>> makesRoom = gone -> fits.test(without(allocations, numbersOf(gone)));
    return Victims.choose(running, lackOf(due, allocations), makesRoom).map(Preemptor::numbersOf);
  }

  private static List<Long> numbersOf(List<Claim> claims) {
    return claims.stream().map(claim -> claim.job().number()).toList();
  }

  /** In thousandths. A static slot's size says nothing of what the job needs in another. */
  private static Map<String, Long> lackOf(Claim due, Allocations allocations) {
    Map<String, Long> lack = new HashMap<>();
    Share need = due.isStatic() ? Share.NONE : due.share();
    for (Offer offer : allocations.offersTo(due.job().origin())) {
      for (String resource : need.amounts().names()) {
        long missing = need.thousandthsOf(resource) - offer.free().thousandthsOf(resource);
        lack.merge(resource, missing, Math::min);
      }
    }
    return lack;
  }

  /**
   * Nominates a job for idle cards, if it lacks cards, is within its quotas, and would start with
   * them. Nothing else is a reason to end a job that did not offer its room.
   */
  boolean reclaimIdleCardsFor(Job job, SchedulingRound entitled) {
    SchedulerState view = entitled.state();
    Allocations allocations = view.allocations();
    Optional<Claim> prospect =
        entitled.prospects(job).stream().filter(allocations::isWithinQuotas).findFirst();
    if (prospect.isEmpty() || !lacksCards(entitled.bottleneck(job))) {
      return false;
    }
    Predicate<Allocations> fits =
        freed -> rounds.on(view.corrected(freed)).claimFor(job).isPresent();
    Optional<List<Long>> idle =
        choose(actual.preemption().in(Condition.IDLE), allocations, prospect.get(), fits);
    if (idle.isEmpty()) {
      return false;
    }
    SchedulingRound freed = rounds.on(view.corrected(without(allocations, idle.get())));
    return nominate(job, prospect.get(), freed::allows, idle.get()).isPresent();
  }

  private static boolean lacksCards(Bottleneck bottleneck) {
    return bottleneck.shortages().stream().anyMatch(each -> Quantities.isGpu(each.resource()));
  }
}
