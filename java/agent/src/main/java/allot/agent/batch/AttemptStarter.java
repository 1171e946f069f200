package allot.agent.batch;

import allot.agent.engine.Engine;
import allot.agent.engine.LiveJob;
import allot.agent.engine.SubmittedAttempts;
import allot.agent.loop.Errors;
import allot.agent.spawn.SpawnRequest;
import allot.agent.spawn.Spawner;
import allot.core.batch.Attempts;
import allot.core.batch.BatchTable;
import allot.core.batch.JobCommand;
import allot.core.batch.Segment;
import allot.core.job.ExitStatus;
import allot.core.lifecycle.Event;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import allot.core.batch.Segment.Status;
import allot.core.lifecycle.State;
/** Starts the wrapper of a submitted job that has a slot, once the disk knows of the attempt. */
record AttemptStarter(Engine engine, StoredQueue queue, Spawner spawner) {
  private static final Logger LOG = LoggerFactory.getLogger(AttemptStarter.class);

  /** In an {@code --on-end} command's variables, until the failures are known. */
  static final String FAILED = "ALLOT_FAILED=";

  /** The kernel takes no longer variable than 128 KiB. */
  private static final int MOST_FAILED_RANGES = 5000;

  /** The fault is the machine's, and failing the job would only pass it to the next. */
  private static final long PAUSE_SECONDS = 10;

  void start(LiveJob live, Segment waiting) {
    Segment job = Attempts.started(waiting, live.record().requester().token(), engine.services().bootId());
    queue.put(job);
    queue.whenStored(
        () -> queue.use(store -> store.launchOf(job), launch -> spawn(live, job, launch), error -> failed(live, error)));
  }

  private void spawn(LiveJob live, Segment job, BatchStore.Launch launch) {
    if (!(live.state() instanceof State.Spawning)) {
      return;
    }
    Map<String, String> patterns = JobCommand.patterns(job, live.record().job().ad(), engine.machine().host().hostname());
    JobCommand command = launch.command().expand(patterns, job.batch().indexOf(job.first()), launch.item());
    if (command.set().contains(FAILED)) {
      command = command.setting(command.set().stream().map(set -> set.equals(FAILED) ? FAILED + failuresBefore(job) : set).toList());
    }
    boolean append = job.starts() > 1 || (job.batch().array().isPresent() && launch.command().sharesAFile());
    SpawnRequest request =
        CommandFormat.spawning(job.first(), live.record().requester().token(), command, append);
    spawner.run(launch.context(), request, why -> refuse(live, why), error -> failed(live, error));
  }

  private String failuresBefore(Segment job) {
    List<Segment> failed = new ArrayList<>();
    job.batch().afterAny().forEach(range -> failed.addAll(queue.table().within(range)));
    failed.removeIf(jobs -> !jobs.hasFailed());
    return BatchTable.format(BatchTable.rangesOf(failed).stream().limit(MOST_FAILED_RANGES).toList());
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
      LOG.warn("job {} cannot be started, and waits again: {}", live.number, Errors.describe(error));
      new SubmittedAttempts(engine).withdraw(live);
      Segment job = queue.table().find(live.number).orElseThrow();
      queue.put(Attempts.abandoned(job, engine.clock().now() + PAUSE_SECONDS));
    }
  }
}
