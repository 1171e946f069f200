package allot.agent.startup;

import static java.util.stream.Collectors.joining;

import allot.agent.engine.Shutdown;
import allot.agent.loop.EventLoop;
import allot.agent.protocol.Starter;
import allot.core.Text;
import allot.core.batch.BatchTable;
import allot.core.job.ExitStatus;
import allot.core.job.JobSelector;
import allot.core.knob.Variable;
import allot.core.schedule.Decision;
import allot.linux.process.Signals;
import allot.linux.process.StarterProcess;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An agent that serves one command, and then waits for the jobs that it has detached. */
public final class CommandLifetime extends Lifetime {
  private static final Logger LOG = LoggerFactory.getLogger(CommandLifetime.class);
  private static final String ENDED = "the command that the agent served has ended";
  private static final int INTERRUPTED = 130;
  private static final int TERMINATED = 143;
  private static final long CHECK_MILLIS = 10;
  private static final long WAIT_MILLIS = 200;
  private static final int JOBS_NAMED = 20;

  /** How long wrappers get to hear how their jobs ended, and stuck slots to empty. */
  private static final long WRAPPERS_MILLIS = 2000;

  private static final long SLOTS_MILLIS = 30_000;

  private final List<String> command;
  private Optional<ProcessHandle> started = Optional.empty();
  private final Set<Long> explained = new HashSet<>();
  private volatile boolean interrupted;
  private boolean terminated;
  private volatile boolean commandEnded;
  private boolean stopping;
  private int exitStatus;

  public CommandLifetime(List<String> command) {
    this.command = command;
  }

  @Override
  void catchSignals(EventLoop loop) {
    Signals.onTerminate(() -> loop.post(this::terminate));

    Signals.onInterrupt(
        () -> {
          interrupted = true;
          // Ctrl-C reaches a running command as well, and is the command's to answer.
          if (commandEnded) {
            loop.post(() -> stopJobs(INTERRUPTED));
          }
        });
    reloadOnHangUp(loop, false);
  }

  @Override
  void began() {
    if (interrupted) {
      finish(INTERRUPTED);
      return;
    }
    try {
      StarterProcess process =
          Starter.exec(command, Variable.ALLOT_SOCKET.key() + "=" + agent().locations().socket());
      EventLoop loop = agent().loop();
      reloadOnHangUp(loop, true);
      started = ProcessHandle.of(process.pid());
      loop.offload(process::waitFor, status -> finish(status), error -> finish(ExitStatus.REFUSED));
    } catch (IOException e) {
      say("cannot start " + Text.printable(command.get(0)) + ": " + e.getMessage());
      finish(ExitStatus.REFUSED);
    }
  }

  private void terminate() {
    terminated = true;
    if (commandEnded) {
      stopJobs(TERMINATED);
    } else {
      started.ifPresent(ProcessHandle::destroy);
    }
  }

  private void finish(int status) {
    exitStatus = status;
    commandEnded = true;
    Shutdown jobs = new Shutdown(agent().jobs());
    if (terminated || (interrupted && status != 0)) {
      stopJobs(terminated ? TERMINATED : INTERRUPTED);
    } else {
      List<Long> attached = jobs.stopAttached(ENDED);
      reportStopped(attached, ENDED + "; only the jobs of `submit` and `--detach` are waited for");
      long left = jobs.unfinished();
      if (left > attached.size()) {
        say("the command has ended; waiting for " + left + (left == 1 ? " job" : " jobs"));
      }
    }
    awaitJobs();
  }

  /** The first signal gives the jobs their grace, and a second one ends it. */
  private void stopJobs(int status) {
    String why = "the agent was " + (status == TERMINATED ? "terminated" : "interrupted");
    if (stopping) {
      new Shutdown(agent().jobs()).killAll(why);
    } else {
      stopAll(why, status);
    }
  }

  private void stopAll(String why, int status) {
    stopping = true;
    boolean cancelled = cancelSubmitted(why);
    List<Long> stopped = new Shutdown(agent().jobs()).stopAll(why);
    reportStopped(stopped, why);
    if (exitStatus == 0 && (cancelled || !stopped.isEmpty())) {
      exitStatus = status;
    }
  }

  private boolean cancelSubmitted(String why) {
    List<JobSelector.Range> jobs = new Shutdown(agent().jobs()).cancelSubmitted(why);
    if (!jobs.isEmpty()) {
      String some = BatchTable.format(jobs.subList(0, Math.min(JOBS_NAMED, jobs.size())));
      say(
          "cancelling what has not started, "
              + some
              + (jobs.size() > JOBS_NAMED ? " and more: " : ": ")
              + why);
    }
    return !jobs.isEmpty();
  }

  private void awaitJobs() {
    Shutdown jobs = new Shutdown(agent().jobs());
    SortedMap<Long, Decision> blocked = jobs.blocked();
    if (jobs.unfinished() == 0 || (stopping && !blocked.isEmpty())) {
      cancelSubmitted(ENDED + ", and nothing is left to release a held job");
      drain(0);
      return;
    }
    blocked.forEach(this::explain);
    if (!blocked.isEmpty()
        && blocked.values().stream().allMatch(Decision.Refuse.class::isInstance)) {
      stopAll("under this configuration the wait would never end", ExitStatus.REFUSED);
    }
    agent().loop().after(WAIT_MILLIS, this::awaitJobs);
  }

  private void explain(long job, Decision decision) {
    if (explained.size() < JOBS_NAMED && explained.add(job)) {
      say("nothing runs, and job " + job + " cannot start: " + decision.reason());
    }
  }

  private static void reportStopped(List<Long> jobs, String why) {
    if (!jobs.isEmpty()) {
      say(
          (jobs.size() == 1 ? "stopping job " : "stopping jobs ")
              + jobs.stream().limit(JOBS_NAMED).map(String::valueOf).collect(joining(", "))
              + (jobs.size() > JOBS_NAMED ? " and " + (jobs.size() - JOBS_NAMED) + " more" : "")
              + ": "
              + why);
    }
  }

  private static void say(String message) {
    System.err.println("allot: " + message);
  }

  private void drain(long waitedMillis) {
    new Shutdown(agent().jobs()).killAll(ENDED);
    boolean freed = agent().jobs().holdsNothing();
    if (agent().jobs().isEmpty() || waitedMillis >= (freed ? WRAPPERS_MILLIS : SLOTS_MILLIS)) {
      if (!freed) {
        LOG.warn("leaving stuck slots behind: {}", agent().jobs().registry().stuckSlots());
      }
      agent().loop().stop();
    } else {
      agent().loop().after(CHECK_MILLIS, () -> drain(waitedMillis + CHECK_MILLIS));
    }
  }

  @Override
  int exitStatus() {
    return exitStatus;
  }
}
