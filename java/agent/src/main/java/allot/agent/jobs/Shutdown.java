package allot.agent.jobs;

import allot.core.job.EndCause;
import allot.core.schedule.Decision;
import allot.core.schedule.Hold;
import allot.core.schedule.Verdicts;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/** What an agent whose jobs do not outlive it asks of them, and does to them, before it exits. */
public final class Shutdown {
  private final Ledger ledger;
  private final WaitingRoom waitingRoom;
  private final Ender ender;

  Shutdown(Ledger ledger, WaitingRoom waitingRoom, Ender ender) {
    this.ledger = ledger;
    this.waitingRoom = waitingRoom;
    this.ender = ender;
  }

  /** How many jobs wait or run. */
  public long unfinished() {
    return ledger.jobs().stream().filter(job -> !job.isEnding()).count();
  }

  /** Why each job waits, if no job runs whose end could change that. Otherwise empty. */
  public SortedMap<Long, Decision> blocked() {
    SortedMap<Long, Decision> blocked = new TreeMap<>();
    if (ledger.jobs().stream().allMatch(job -> job.stage == LiveJob.Stage.WAITING || job.stuck)) {
      Verdicts verdicts = new Verdicts(ledger.agenda(), Services.now());
      ledger.agenda().backlog().jobs().forEach(job -> blocked.put(job.number(), verdicts.on(job)));
      blocked.values().removeIf(Decision.Start.class::isInstance);
    }
    return blocked;
  }

  /** Stops the jobs that were not detached from their callers, and returns their numbers. */
  public List<Long> stopAttached(String why) {
    return stop(job -> job.supervisor == null || !job.supervisor.leadsSession(), why);
  }

  /** Stops every job, starts no more, and returns the numbers of those that it stopped. */
  public List<Long> stopAll(String why) {
    waitingRoom.hold(new Hold(why));
    return stop(job -> true, why);
  }

  /** Ends every job without its grace, and starts no more. */
  public void killAll(String why) {
    waitingRoom.hold(new Hold(why));
    for (LiveJob job : List.copyOf(ledger.jobs())) {
      if (!job.isEnding()) {
        ender.kill(job, EndCause.STOPPED, message(job, why));
      }
    }
  }

  /** A sub-job is stopped with its parent. */
  private List<Long> stop(Predicate<LiveJob> which, String why) {
    List<LiveJob> jobs =
        ledger.jobs().stream()
            .filter(job -> job.parent == null && !job.isEnding() && job.record.stop() == null)
            .filter(which)
            .toList();
    jobs.forEach(job -> ender.stop(job, EndCause.STOPPED, message(job, why)));
    return jobs.stream().map(job -> job.number).toList();
  }

  private static String message(LiveJob job, String why) {
    return "job " + job.number + " was ended: " + why;
  }
}
