package allot.agent.batch;

import allot.agent.engine.Engine;
import allot.agent.engine.LiveJob;
import allot.agent.engine.SubmittedAttempts;
import allot.agent.loop.Errors;
import allot.agent.spawn.Spawner;
import allot.core.batch.Attempts;
import allot.core.batch.BatchTable;
import allot.core.batch.JobCommand;
import allot.core.batch.Segment;
import allot.core.job.ExitStatus;
import allot.core.lifecycle.Event;
import allot.core.lifecycle.State;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts the wrapper of a submitted job that has a slot, once the disk knows of the attempt. */
record AttemptStarter(Engine engine, StoredQueue queue, Spawner spawner) {
  private static final Logger LOG = LoggerFactory.getLogger(AttemptStarter.class);

  /** In an {@code --on-end} command's variables, until the failures are known. */
  static final String FAILED = "ALLOT_FAILED=";

  /** The kernel takes no longer variable than 128 KiB. */
  private static final int MOST_FAILED_RANGES = 5000;

  /** The fault is the machine's, and failing the job would only pass it to the next. */
  private static final long PAUSE_SECONDS = 10;

  private static final long PATIENCE_MINUTES = 5;

  void start(LiveJob live, Segment waiting) {
    Segment job =
        Attempts.started(waiting, live.record().requester().token(), engine.services().bootId());
    queue.put(job);
    queue.whenStored(() -> spawn(live, job));
  }

  private void spawn(LiveJob live, Segment job) {
    if (!(live.state() instanceof State.Spawning)) {
      return;
    }
    // Its user can stop the wrapper, and no time limit runs yet.
    engine.setTimer(
        live,
        "spawn",
        PATIENCE_MINUTES * 60_000,
        () ->
            failed(
                live,
                new IOException("its wrapper has not called in " + PATIENCE_MINUTES + " minutes")));
    Map<String, String> patterns =
        JobCommand.patterns(job, live.record().job().ad(), engine.machine().host().hostname());
    String token = live.record().requester().token();
    BatchTable table = queue.table();
    spawner.run(
        job.uid(),
        () -> launchOf(job, token, patterns, table),
        why -> refuse(live, why),
        error -> failed(live, error));
  }

  /** Runs on a worker. */
  private Spawner.Launch launchOf(
      Segment job, String token, Map<String, String> patterns, BatchTable table)
      throws IOException {
    BatchStore.Launch launch = queue.launchOf(job);
    JobCommand command =
        launch.command().expand(patterns, job.batch().indexOf(job.first()), launch.item());
    if (command.set().contains(FAILED)) {
      List<String> set = new ArrayList<>(command.set());
      set.set(set.indexOf(FAILED), FAILED + failuresBefore(job, table));
      command = command.setting(set);
    }
    boolean append =
        job.starts() > 1 || (job.batch().array().isPresent() && launch.command().sharesAFile());
    return new Spawner.Launch(
        launch.context(), CommandFormat.spawning(job.first(), token, command, append));
  }

  private static String failuresBefore(Segment job, BatchTable table) {
    List<Segment> failed = new ArrayList<>();
    job.batch().afterAny().forEach(range -> failed.addAll(table.within(range)));
    failed.removeIf(jobs -> !jobs.hasFailed());
    return BatchTable.format(
        BatchTable.rangesOf(failed).stream().limit(MOST_FAILED_RANGES).toList());
  }

  private void refuse(LiveJob live, String why) {
    if (live.state() instanceof State.Spawning) {
      String message = "job " + live.number + " was not started: " + why;
      engine.post(live, new Event.Refuse(ExitStatus.REFUSED, message));
    }
  }

  private void failed(LiveJob live, Exception error) {
    if (error instanceof NoSuchFileException) {
      refuse(live, String.valueOf(error.getMessage()));
    } else if (live.state() instanceof State.Spawning) {
      LOG.warn(
          "job {} cannot be started, and waits again: {}", live.number, Errors.describe(error));
      new SubmittedAttempts(engine).withdraw(live);
      Segment job = queue.table().find(live.number).orElseThrow();
      queue.put(Attempts.abandoned(job, engine.clock().now() + PAUSE_SECONDS));
    }
  }
}
