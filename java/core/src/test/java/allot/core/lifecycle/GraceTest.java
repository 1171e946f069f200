package allot.core.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.job.EndCause;
import allot.core.job.Suspension;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;

/** When the processes that outlive a job's first one get SIGTERM, and when they are killed. */
class GraceTest {
  private static final long GRACE = 30_000;
  private static final LongFunction<Event> IDLE = now -> new Event.Scanned(1, 40, false, false);
  private static final LongFunction<Event> BUSY = now -> new Event.Scanned(1, now, false, false);

  private Attempt job;
  private long now;
  private long terminatedAt = -1;
  private long killedAt = -1;
  private LongFunction<Event> scan;

  private void start(boolean supervised, LongFunction<Event> leftovers) {
    job = Attempt.queued(supervised);
    scan = leftovers;
    post(new Event.Granted(false));
    post(new Event.Prepared());
  }

  /** Its first process has ended while no agent ran, and its wrapper has left this status. */
  private void recover(Exit exit, LongFunction<Event> leftovers) {
    job =
        Lifecycle.recover(true, true, JobOutcome.recovered(null, exit, true), Suspension.NONE)
            .attempt();
    job = job.with(Attempt.Wrapper.GONE);
    scan = leftovers;
    post(new Event.ProcessExited(false));
  }

  private void post(Event event) {
    Transition next =
        Lifecycle.next(job, event, new TransitionContext(1, now, 0, GRACE, false, false));
    job = next.attempt();
    if (next.effects().contains(Effect.TERMINATE)) {
      assertThat(terminatedAt).as("an earlier SIGTERM").isNegative();
      terminatedAt = now;
    }
    killedAt = next.effects().contains(Effect.DESTROY) ? now : killedAt;
    if (next.effects().contains(Effect.SCAN)) {
      post(scan.apply(now));
    }
  }

  private void exitAndWait(Exit exit, Interruption interruption) {
    post(new Event.ExitReported(exit, interruption, false));
    waitForTheKill();
  }

  private void waitForTheKill() {
    while (killedAt < 0) {
      now = job.wakeAt();
      post(new Event.Timeout(false));
    }
  }

  @Test
  void anIdleDaemonGetsAMomentAndThenItsGrace() {
    start(true, IDLE);
    exitAndWait(new Exit(false, 0), Interruption.NONE);

    assertThat(terminatedAt).isEqualTo(2000);
    assertThat(killedAt).isEqualTo(2000 + GRACE);
    assertThat(job.outcome().cause(true)).isEqualTo(EndCause.EXITED);
  }

  @Test
  void aBusyWriterGetsAsLongAsTheGrace() {
    start(true, BUSY);
    exitAndWait(new Exit(false, 0), Interruption.NONE);

    assertThat(terminatedAt).isEqualTo(GRACE);
  }

  @Test
  void aWriterThatEndsGetsNoSignal() {
    start(true, at -> at < 5000 ? BUSY.apply(at) : new Event.Scanned(0, 0, false, false));
    exitAndWait(new Exit(false, 0), Interruption.NONE);

    assertThat(terminatedAt).isNegative();
    assertThat(killedAt).isEqualTo(5000);
  }

  @Test
  void afterAnInterruptionTheGraceBeginsAtOnce() {
    start(true, BUSY);
    exitAndWait(new Exit(false, 143), new Interruption(15, false));

    assertThat(terminatedAt).isZero();
    assertThat(killedAt).isEqualTo(GRACE);
  }

  @Test
  void theEndOfTheFirstProcessOrOfItsWrapperDoesNotCutTheGraceShort() {
    start(true, IDLE);
    post(new Event.Stop(EndCause.TIME_LIMIT, "time is up"));
    post(new Event.ExitReported(new Exit(true, 15), Interruption.NONE, false));
    post(new Event.WrapperExited());
    post(new Event.Stop(EndCause.CANCELLED, "cancelled"));
    waitForTheKill();

    assertThat(killedAt).isEqualTo(GRACE);
    assertThat(job.outcome().status()).hasValue(124);
  }

  @Test
  void aWriterKeepsItsTimeThroughARestart() {
    recover(new Exit(false, 0), BUSY);
    waitForTheKill();

    assertThat(terminatedAt).isEqualTo(GRACE);
  }

  @Test
  void aHandlerThatAnEarlierAgentMayHaveSignalledIsNotSignalledAgainWithinTheGrace() {
    recover(new Exit(true, 15), at -> new Event.Scanned(1, 0, false, true));
    waitForTheKill();

    assertThat(terminatedAt).isEqualTo(GRACE);
  }

  @Test
  void norIsOneWhoseWrapperIsEndedAfterTheCommand() {
    start(true, at -> new Event.Scanned(1, 0, false, true));
    post(new Event.ExitReported(new Exit(false, 0), Interruption.NONE, false));
    post(new Event.WrapperExited());
    waitForTheKill();

    assertThat(terminatedAt).isEqualTo(GRACE);
  }

  @Test
  void aDeadlineThatPassedAfterTheCommandsEndIsNotItsCause() {
    job =
        Lifecycle.recover(
                true, true, JobOutcome.recovered(null, new Exit(false, 3), true), Suspension.NONE)
            .attempt();
    TransitionContext context = new TransitionContext(1, 0, 0, GRACE, false, false);
    job = Lifecycle.next(job, new Event.ProcessExited(false), context).attempt();
    post(new Event.Stop(EndCause.TIME_LIMIT, "time is up"));

    assertThat(terminatedAt).isZero();
    assertThat(job.outcome().cause(true)).isEqualTo(EndCause.EXITED);
  }

  @Test
  void aKillDuringTheGraceIsExplainedToo() {
    start(true, IDLE);
    post(new Event.Stop(EndCause.TIME_LIMIT, "time is up"));
    post(new Event.Kill(EndCause.DISK, "the disk is full"));

    assertThat(job.outcome().reasons()).containsExactly("time is up", "the disk is full");
  }

  @Test
  void aSignalThatTheJobOutlivedForLongIsNoInterruptionUnlessItWasSigterm() {
    Interruption ctrlC = new Interruption(2, true);
    Interruption kill = new Interruption(15, true);

    assertThat(ctrlC.unlessOutlived(GRACE, GRACE)).isEqualTo(ctrlC);
    assertThat(ctrlC.unlessOutlived(GRACE + 1, GRACE)).isEqualTo(Interruption.NONE);
    assertThat(kill.unlessOutlived(GRACE + 1, GRACE)).isEqualTo(kill);
  }

  @Test
  void underExecAHandlerThatMayBeSavingIsNotSignalledAgainWithinTheGrace() {
    start(false, at -> new Event.Scanned(1, 0, false, true));
    post(new Event.ProcessExited(false));
    waitForTheKill();

    assertThat(terminatedAt).isEqualTo(GRACE);
  }
}
