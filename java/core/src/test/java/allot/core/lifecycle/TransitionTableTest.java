package allot.core.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.job.EndCause;
import allot.core.job.Suspension;
import allot.core.lifecycle.Attempt.Wrapper;
import allot.core.lifecycle.State.Cleaning.Step;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Every state with every event. A pair that the table does not list must change nothing. */
class TransitionTableTest {
  private static final long NOW = 100_000;
  private static final TransitionContext CONTEXT =
      new TransitionContext(7, NOW, 0, 30_000, false, false);

  private static final String TABLE =
      """
      Queued Granted -> Preparing [PREPARE]
      Queued GrantedUnderCap -> Charging [CHARGE]
      Queued Refuse -> Discarding [DEQUEUE, DISCARD]
      Queued Stop -> Discarding [DEQUEUE, DISCARD]
      Queued Kill -> Discarding [DEQUEUE, DISCARD]
      Queued CallerLost -> Discarding [DEQUEUE, DISCARD]
      Queued CallerReturned -> Queued [TELL_WAITING]
      Queued ProcessExited -> Discarding [DEQUEUE, DISCARD]
      Queued ProcessExitedAlone -> Discarding [DEQUEUE, DISCARD]
      Queued WrapperExited -> Discarding [DEQUEUE, DISCARD]
      Queued ExitReported -> Discarding [DEQUEUE, DISCARD]
      Charging ChargeAllowed -> Preparing [PREPARE]
      Charging ChargeDenied -> Queued [REQUEUE]
      Charging Refuse -> Discarding [DISCARD]
      Charging Stop -> Discarding [DISCARD]
      Charging Kill -> Discarding [DISCARD]
      Charging CallerLost -> Discarding [DISCARD]
      Charging CallerReturned -> Charging [TELL_WAITING]
      Charging ProcessExited -> Discarding [DISCARD]
      Charging ProcessExitedAlone -> Discarding [DISCARD]
      Charging WrapperExited -> Discarding [DISCARD]
      Charging ExitReported -> Discarding [DISCARD]
      Spawning Spawned -> Preparing [PREPARE]
      Spawning Refuse -> Discarding [DISCARD]
      Spawning Stop -> Discarding [DISCARD]
      Spawning Kill -> Discarding [DISCARD]
      Spawning CallerLost -> Discarding [DISCARD]
      Spawning CallerReturned -> Spawning [TELL_WAITING]
      Spawning ProcessExited -> Discarding [DISCARD]
      Spawning ProcessExitedAlone -> Discarding [DISCARD]
      Spawning WrapperExited -> Discarding [DISCARD]
      Spawning ExitReported -> Discarding [DISCARD]
      Preparing Prepared -> Running [GO, MONITOR]
      Preparing Failed -> Discarding [DISCARD]
      Preparing Stop -> Stopping [SAVE, REFUSE, TERMINATE, STOP_SUB_JOBS]
      Preparing Kill -> Destroying [SAVE, REFUSE, DESTROY]
      Preparing ProcessExited -> Destroying [DESTROY]
      Preparing ProcessExitedAlone -> Destroying [DESTROY]
      Preparing WrapperExited -> Destroying [DESTROY]
      Preparing ExitReported -> Destroying [DESTROY]
      Preparing Timeout -> Preparing [PREPARE]
      Running Stop -> Stopping [SAVE, REFUSE, TERMINATE, STOP_SUB_JOBS]
      Running Kill -> Destroying [SAVE, REFUSE, DESTROY]
      Running Suspend -> Running [APPLY_SUSPENSION]
      Running CallerReturned -> Running [GO]
      Running ProcessExited -> Finishing [SCAN]
      Running ProcessExitedAlone -> Destroying [DESTROY]
      Running WrapperExited -> Destroying [DESTROY]
      Running ExitReported -> Finishing [SCAN]
      Finishing Stop -> Stopping [SAVE, REFUSE, TERMINATE, STOP_SUB_JOBS]
      Finishing Kill -> Destroying [SAVE, REFUSE, DESTROY]
      Finishing CallerReturned -> Finishing [REFUSE]
      Finishing ScannedNone -> Destroying [DESTROY]
      Finishing ScannedIdle -> Stopping [TERMINATE, STOP_SUB_JOBS]
      Finishing Timeout -> Finishing [SCAN]
      Stopping Kill -> Destroying [SAVE, REFUSE, DESTROY]
      Stopping CallerReturned -> Stopping [REFUSE]
      Stopping ProcessExited -> Stopping [SCAN]
      Stopping ProcessExitedAlone -> Destroying [DESTROY]
      Stopping WrapperExited -> Destroying [DESTROY]
      Stopping ExitReported -> Stopping [SCAN]
      Stopping ScannedNone -> Destroying [DESTROY]
      Stopping Timeout -> Destroying [NAME_SURVIVORS, DESTROY]
      Discarding Cleaned -> Refused [RELEASE, PUBLISH, RESCHEDULE]
      AwaitingSubJobs CallerReturned -> AwaitingSubJobs [REFUSE]
      AwaitingSubJobs SubJobsEnded -> Destroying [DESTROY]
      AwaitingSubJobs Timeout -> AwaitingSubJobs [REPORT_STUCK]
      Destroying CallerReturned -> Destroying [REFUSE]
      Destroying Cleaned -> Ended [RELEASE, RESCHEDULE]
      Destroying CleanFailed -> Paused []
      Destroying Timeout -> Destroying [REPORT_STUCK]
      Paused CallerReturned -> Paused [REFUSE]
      Paused ExitReported -> Paused [ANSWER_WRAPPER]
      Paused Timeout -> Destroying [DESTROY]
      Ended CallerReturned -> Ended [REFUSE]
      Ended WrapperExited -> Forgotten [PUBLISH, FORGET]
      Ended ExitReported -> Forgotten [PUBLISH, ANSWER_WRAPPER, FORGET]
      Ended Timeout -> Forgotten [PUBLISH, FORGET]
      Ended TimeoutWhileStopped -> Ended [PUBLISH]
      Refused ProcessExited -> Forgotten [FORGET]
      Refused ProcessExitedAlone -> Forgotten [FORGET]
      Refused ExitReported -> Forgotten [ANSWER_WRAPPER, FORGET]
      """;

  private static List<State> states() {
    return List.of(
        new State.Queued(),
        new State.Charging(),
        new State.Spawning(),
        new State.Preparing(false, false),
        new State.Running(true),
        new State.Finishing(NOW + 1000, NOW, 0),
        new State.Stopping(NOW),
        new State.Cleaning(Step.DISCARD, NOW, false),
        new State.Cleaning(Step.SUB_JOBS, 0, false),
        new State.Cleaning(Step.DESTROY, 0, false),
        new State.Cleaning(Step.PAUSE, 0, true),
        new State.Ended(false),
        new State.Refused(),
        new State.Forgotten());
  }

  private static Map<String, Event> events() {
    Map<String, Event> events = new LinkedHashMap<>();
    events.put("Granted", new Event.Granted(false));
    events.put("GrantedUnderCap", new Event.Granted(true));
    events.put("ChargeAllowed", new Event.Charged(true));
    events.put("ChargeDenied", new Event.Charged(false));
    events.put("Spawned", new Event.Spawned());
    events.put("LaunchFailed", new Event.LaunchFailed("no"));
    events.put("Withdraw", new Event.Withdraw());
    events.put("Prepared", new Event.Prepared());
    events.put("Failed", new Event.PrepareFailed("no", false));
    events.put("DiskFull", new Event.PrepareFailed("no", true));
    events.put("Refuse", new Event.Refuse(75, "no"));
    events.put("Stop", new Event.Stop(EndCause.CANCELLED, "no"));
    events.put("Kill", new Event.Kill(EndCause.MEMORY, "no"));
    events.put("Suspend", new Event.Suspend(Suspension.Cause.OWNER));
    events.put("Resume", new Event.Resume(Suspension.Cause.OWNER));
    events.put("CallerLost", new Event.CallerLost());
    events.put("CallerReturned", new Event.CallerReturned());
    events.put("ProcessExited", new Event.ProcessExited(false));
    events.put("ProcessExitedAlone", new Event.ProcessExited(true));
    events.put("WrapperExited", new Event.WrapperExited());
    events.put("ExitReported", new Event.ExitReported(null, Interruption.NONE, false));
    events.put("ScannedNone", new Event.Scanned(0, 0, false, false));
    events.put("ScannedIdle", new Event.Scanned(1, 0, false, false));
    events.put("ScannedBusy", new Event.Scanned(1, 500, false, false));
    events.put("Noted", new Event.Noted("so", null));
    events.put("SubJobsEnded", new Event.SubJobsEnded());
    events.put("Cleaned", new Event.Cleaned());
    events.put("CleanFailed", new Event.CleanFailed());
    events.put("Timeout", new Event.Timeout(false));
    events.put("TimeoutWhileStopped", new Event.Timeout(true));
    return events;
  }

  @Test
  void everyStateAndEventIsTried() {
    assertThat(kinds(states().stream())).containsOnly(State.class.getPermittedSubclasses());
    assertThat(kinds(events().values().stream()))
        .containsOnly(Event.class.getPermittedSubclasses());
  }

  @Test
  void aSubmittedJobGetsItsProcessesOnlyWithItsSlotAndCanBeWithdrawnUntilThen() {
    Attempt spawning =
        Lifecycle.next(Attempt.submitted(), new Event.Granted(false), CONTEXT).attempt();

    assertThat(result(Attempt.submitted(), new Event.Granted(false))).isEqualTo("Spawning [SPAWN]");
    assertThat(result(spawning, new Event.Withdraw()))
        .isEqualTo("Forgotten [RELEASE, FORGET, RESCHEDULE]");
    Attempt spawned = Lifecycle.next(spawning, new Event.Spawned(), CONTEXT).attempt();
    assertThat(result(spawned, new Event.Withdraw())).isEqualTo("Preparing []");
    assertThat(result(spawned, new Event.ProcessExited(true))).isEqualTo("Destroying [DESTROY]");
  }

  @Test
  void theTransitionsAreThoseOfTheTable() {
    List<String> found = new ArrayList<>();
    for (State state : states()) {
      boolean alive = !(state instanceof State.Finishing || state instanceof State.Ended);
      Attempt job =
          new Attempt(
              state, Attempt.NEVER, alive, Wrapper.SUPERVISING, JobOutcome.NONE, Suspension.NONE);
      String timeout = result(job, new Event.Timeout(false));
      events()
          .forEach(
              (name, event) -> {
                String result = result(job, event);
                boolean asAnyTimeout = name.equals("TimeoutWhileStopped") && result.equals(timeout);
                if (!result.equals(name(state) + " []") && !asAnyTimeout) {
                  found.add(name(state) + " " + name + " -> " + result);
                }
              });
    }
    assertThat(found).containsExactlyInAnyOrderElementsOf(TABLE.lines().toList());
  }

  private static String result(Attempt job, Event event) {
    Transition next = Lifecycle.next(job, event, CONTEXT);
    return name(next.attempt().state()) + " " + next.effects();
  }

  private static String name(State state) {
    if (state instanceof State.Cleaning cleaning) {
      return switch (cleaning.step()) {
        case DISCARD -> "Discarding";
        case SUB_JOBS -> "AwaitingSubJobs";
        case DESTROY -> "Destroying";
        case PAUSE -> "Paused";
      };
    }
    return state.getClass().getSimpleName();
  }

  private static List<Class<?>> kinds(Stream<?> values) {
    return values.<Class<?>>map(Object::getClass).toList();
  }
}
