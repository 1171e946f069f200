package allot.core.batch;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.batch.Segment.Status;
import allot.core.job.EndCause;
import allot.core.lifecycle.Exit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AttemptsTest {
  @ParameterizedTest
  @CsvSource({
    // cause, exit (a signal if negative), rebooted, retries, rerun, and what follows
    "EXITED, 0, false, 2, true, succeeded",
    "EXITED, 0, true, 2, true, succeeded",
    "EXITED, 3, true, 0, true, exit 3",
    "EXITED, 3, false, 2, true, waits with 1",
    "MEMORY, -9, false, 0, true, out of memory",
    "TIME_LIMIT, 0, false, 0, true, time limit",
    "CANCELLED, -15, false, 2, true, cancelled",
    "SIGNAL, -15, false, 0, true, signal 15",
    "SIGNAL, -15, true, 0, true, waits with 0",
    "EXITED, 143, true, 0, true, waits with 0",
    "EXITED, 143, false, 0, true, exit 143",
    "EXITED, 15, true, 0, true, exit 15",
    "MEMORY, -9, true, 0, true, out of memory",
    "SIGNAL, -11, true, 0, true, signal 11",
    "UNSEEN, , true, 2, true, waits with 2",
    "UNSEEN, , true, 2, false, ended while no agent ran",
    "PREEMPTED, 0, false, 0, true, waits with 0",
    "PREEMPTED, 0, false, 0, false, preempted",
    "PREEMPT_POLICY, -15, false, 0, true, preempted",
    "NO_ROOM, -9, false, 0, true, waits with 0",
    "DRAINED, -15, false, 0, true, waits with 0"
  })
  void whatFollowsAnAttempt(
      EndCause cause,
      Integer status,
      boolean rebooted,
      int retries,
      boolean rerun,
      String expected) {
    Exit exit = status == null ? null : new Exit(status < 0, Math.abs(status));
    Segment running = Attempts.started(Batches.retrying(retries, rerun), "t", "b");
    Segment next = Attempts.ended(running, cause, exit, rebooted, 0);
    assertThat(
            next.status() instanceof Status.Ended end
                ? end.phrase()
                : "waits with " + next.retries())
        .isEqualTo(expected);
    assertThat(next.starts()).isOne();
  }

  @Test
  void aCancelledJobGetsNoFurtherAttemptWhateverEndsIt() {
    Segment job = Attempts.cancelled(Attempts.started(Batches.retrying(2, true), "t", "b"), 0);
    assertThat(Attempts.ended(job, EndCause.PREEMPTED, null, false, 0).status())
        .isEqualTo(Status.Ended.CANCELLED);
    assertThat(Attempts.ended(job, EndCause.UNSEEN, null, true, 0).status())
        .isEqualTo(Status.Ended.CANCELLED);
    assertThat(Attempts.abandoned(job, 0).status()).isEqualTo(Status.Ended.CANCELLED);
  }
}
