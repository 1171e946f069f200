package allot.core.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.job.EndCause;
import allot.core.job.Suspension;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** A job in a model of its machine, with events in any order and agents that die at any moment. */
class LifecyclePropertiesTest {
  @Property(tries = 5000, seed = "14")
  void aSlotIsFreedExactlyOnceAndNeverWhileItHasProcesses(@ForAll long seed) {
    Machine machine = new Machine(new Random(seed));
    for (int step = machine.random.nextInt(40); step > 0; step--) {
      machine.anythingHappens();
    }
    machine.settle();

    assertThat(machine.job.state()).isInstanceOf(State.Forgotten.class);
    assertThat(machine.booked).isFalse();
    assertThat(machine.releases).isEqualTo(1);
    assertThat(machine.published).isEqualTo(1);
  }

  private static final class Machine {
    final Random random;
    final boolean supervised;

    /** The job's background work, which is done in order, and lost with the agent. */
    final Queue<Runnable> work = new ArrayDeque<>();

    Attempt job;
    long now;
    boolean firstAlive = true;
    boolean wrapperAlive;
    boolean firstInside;
    boolean othersInside;
    boolean subJobs;
    boolean connected = true;
    boolean refused;
    boolean terminated;
    boolean faulty = true;
    boolean booked;
    int releases;
    int published;

    boolean hasRecord = true;
    boolean recordedGrant;
    StopReason recordedStop;
    Suspension recordedSuspension = Suspension.NONE;
    boolean frozen;

    Machine(Random random) {
      this.random = random;
      supervised = random.nextInt(4) > 0;
      wrapperAlive = supervised;
      job = Attempt.queued(supervised);
    }

    boolean hasProcesses() {
      return (firstAlive && firstInside) || othersInside || subJobs;
    }

    void anythingHappens() {
      now += random.nextInt(50);
      switch (random.nextInt(27)) {
        case 0, 1, 2, 3 -> grant();
        case 4 -> post(new Event.Stop(EndCause.CANCELLED, "cancelled"));
        case 5 -> post(random.nextBoolean() ? new Event.Kill(EndCause.DISK, "full") : refusal());
        case 6 -> endFirstProcess();
        case 7 -> endWrapper();
        case 8 -> reportExit();
        case 9 -> othersInside = firstAlive && firstInside && !connected && job.state().isActive();
        case 10 -> changeSubJobs();
        case 11, 12 -> fireTimer();
        case 13 -> restart();
        case 14 -> reconnect();
        case 15, 16 -> post(new Event.Suspend(anyCause()));
        case 17 -> post(new Event.Resume(anyCause()));
        default -> doWork();
      }
    }

    Suspension.Cause anyCause() {
      return Suspension.Cause.values()[random.nextInt(Suspension.Cause.values().length)];
    }

    Event refusal() {
      return random.nextBoolean() ? new Event.Refuse(75, "late") : new Event.CallerLost();
    }

    void grant() {
      if (job.state() instanceof State.Queued) {
        booked = true;
        post(new Event.Granted(random.nextBoolean()));
      }
    }

    void endFirstProcess() {
      firstAlive = false;
      connected = false;
      post(new Event.ProcessExited(wrapperAlive && !hasProcesses()));
    }

    void endWrapper() {
      if (wrapperAlive) {
        wrapperAlive = false;
        post(new Event.WrapperExited());
      }
    }

    void reportExit() {
      if (wrapperAlive && !firstAlive) {
        post(new Event.ExitReported(new Exit(false, 3), Interruption.NONE, !hasProcesses()));
      }
    }

    void changeSubJobs() {
      if (subJobs) {
        subJobs = false;
        post(new Event.SubJobsEnded());
      } else {
        subJobs = othersInside && job.state().isActive();
      }
    }

    void reconnect() {
      if (firstAlive && !refused && !(job.state() instanceof State.Forgotten)) {
        connected = true;
        post(new Event.CallerReturned());
      }
    }

    void fireTimer() {
      if (job.wakeAt() != Attempt.NEVER) {
        now = Math.max(now, job.wakeAt());
        post(new Event.Timeout(faulty && random.nextBoolean()));
      }
    }

    void doWork() {
      if (!work.isEmpty()) {
        work.remove().run();
      }
    }

    /** Once its record is gone the job is the history's, which has a recovery of its own. */
    void restart() {
      if (hasRecord) {
        work.clear();
        connected = false;
        terminated = false;
        booked = recordedGrant;
        JobOutcome known = JobOutcome.recovered(recordedStop, null, !firstAlive);
        apply(Lifecycle.recover(recordedGrant, supervised, known, recordedSuspension));
        if (!firstAlive) {
          post(new Event.ProcessExited(false));
        }
        if (supervised && !wrapperAlive) {
          post(new Event.WrapperExited());
        }
      }
    }

    /** The first process ends, and nothing else helps: the others go only if they are killed. */
    void settle() {
      faulty = false;
      endFirstProcess();
      for (int i = 0; i < 10_000 && !(job.state() instanceof State.Forgotten); i++) {
        if (work.isEmpty()) {
          fireTimer();
        }
        doWork();
      }
    }

    void post(Event event) {
      apply(Lifecycle.next(job, event, new TransitionContext(1, now, 0, 3000, subJobs, connected)));
    }

    void apply(Transition next) {
      job = next.attempt();
      next.effects().forEach(this::carryOut);
    }

    void carryOut(Effect effect) {
      StopReason stop = job.outcome().stop();
      switch (effect) {
        case CHARGE -> work.add(() -> post(new Event.Charged(random.nextBoolean())));
        case REQUEUE -> booked = false;
        case PREPARE -> work.add(this::prepare);
        case GO -> {
          assertThat(stop).as("a stop before the start").isNull();
          connected = false;
        }
        case REFUSE -> {
          refused |= connected;
          connected = false;
        }
        case APPLY_SUSPENSION -> {
          Suspension suspension = job.suspension();
          work.add(() -> recordedSuspension = suspension);
          work.add(() -> frozen = suspension.freezes());
        }
        case SAVE -> work.add(() -> recordedStop = stop);
        case TERMINATE -> {
          assertThat(terminated).as("a second SIGTERM").isFalse();
          terminated = true;
          work.add(() -> assertThat(frozen).as("frozen through its grace").isFalse());
        }
        case SCAN ->
            work.add(() -> post(new Event.Scanned(hasProcesses() ? 1 : 0, 0, false, true)));
        case KILL_SUB_JOBS -> work.add(this::killSubJobs);
        case DESTROY -> work.add(this::destroy);
        case DISCARD -> work.add(this::retire);
        case RELEASE -> {
          assertThat(hasProcesses()).as("processes in a slot that is freed").isFalse();
          assertThat(hasRecord).as("the record of a slot that is freed").isFalse();
          booked = false;
          releases++;
        }
        case PUBLISH -> published++;
        default -> {}
      }
    }

    void prepare() {
      assertThat(booked).as("booked while it is prepared").isTrue();
      recordedGrant = true;
      boolean fails = faulty && random.nextInt(3) == 0;
      firstInside |= !fails;
      post(fails ? new Event.PrepareFailed("no", random.nextBoolean()) : new Event.Prepared());
    }

    void killSubJobs() {
      if (subJobs) {
        changeSubJobs();
      }
    }

    void destroy() {
      assertThat(subJobs).as("sub-jobs in a cgroup that is removed").isFalse();
      if (faulty && random.nextInt(3) == 0) {
        post(new Event.CleanFailed());
      } else {
        firstInside = false;
        othersInside = false;
        retire();
      }
    }

    void retire() {
      hasRecord = false;
      post(new Event.Cleaned());
    }
  }
}
