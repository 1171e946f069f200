package allot.agent.batch;

import allot.agent.engine.Engine;
import allot.agent.engine.LiveJob;
import allot.agent.engine.SubmittedAttempts;
import allot.agent.loop.Errors;
import allot.agent.loop.SerialExecutor;
import allot.agent.spawn.SpawnRequest;
import allot.agent.spawn.Spawner;
import allot.agent.state.JobRecord;
import allot.core.batch.Attempts;
import allot.core.batch.BatchTable;
import allot.core.batch.JobCommand;
import allot.core.batch.Segment;
import allot.core.job.ExitStatus;
import allot.core.lifecycle.Event;
import allot.core.lifecycle.State;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives a submitted job that has a slot its wrapper. */
final class AttemptStarter {
  private static final Logger LOG = LoggerFactory.getLogger(AttemptStarter.class);

  /** In an {@code --on-end} command's variables, until the failures are known. */
  static final String FAILED = "ALLOT_FAILED=";

  /** The kernel takes no longer variable than 128 KiB. */
  private static final int MOST_FAILED_RANGES = 5000;

  /** The fault is the machine's, and failing the job would only pass it to the next. */
  private static final long PAUSE_SECONDS = 10;

  private static final long PATIENCE_MINUTES = 5;

  private static final int MOST_READINGS = 4;

  private final Engine engine;
  private final StoredQueue queue;
  private final Spawner spawner;
  private final SerialExecutor reader;

  /** The newest first. */
  private final Deque<Launches> readings = new ArrayDeque<>();

  AttemptStarter(Engine engine, StoredQueue queue, Spawner spawner) {
    this.engine = engine;
    this.queue = queue;
    this.spawner = spawner;
    this.reader = new SerialExecutor(engine.loop());
  }

  void start(LiveJob live, Segment job) {
    if (Attempts.mayStartUnstored(job) && queue.keepsUp()) {
      spawn(live, job);
    } else {
      queue.whenStored(() -> spawn(live, job));
    }
  }

  /** The attempt is over. If it went as it should, its wrapper may take another job. */
  void ended(JobRecord.Requester attempt, boolean cleanly) {
    boolean more = queue.table().footprintOf(attempt.uid()).pendingJobs() > 0;
    spawner.release(attempt.token(), cleanly && more);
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
    Optional<Launches.Launch> known =
        readings.stream().flatMap(reading -> reading.find(job.first()).stream()).findFirst();
    if (known.isPresent() || !spawner.hasIdleWrappers()) {
      known.ifPresentOrElse(launch -> handOver(live, job, launch), () -> spawnAfresh(live, job));
      return;
    }
    reader.offload(
        () -> queue.store().launchesFrom(job),
        reading -> {
          readings.addFirst(reading);
          if (readings.size() > MOST_READINGS) {
            readings.removeLast();
          }
          reading
              .find(job.first())
              .ifPresentOrElse(launch -> handOver(live, job, launch), () -> spawnAfresh(live, job));
        },
        error -> failed(live, error));
  }

  /** To a wrapper that is there, if one is. Should that turn out to have gone, a new one does. */
  private void handOver(LiveJob live, Segment job, Launches.Launch launch) {
    boolean handed =
        live.state() instanceof State.Spawning
            && launch.command().length(launch.item().orElse("").length()) <= Spawner.SHORT_BYTES
            && spawner.handOver(
                launch.context(),
                requestFor(live, job).apply(launch),
                why -> spawnAfresh(live, job));
    if (!handed) {
      spawnAfresh(live, job);
    }
  }

  private void spawnAfresh(LiveJob live, Segment job) {
    if (!(live.state() instanceof State.Spawning)) {
      return;
    }
    Function<Launches.Launch, SpawnRequest> request = requestFor(live, job);
    BatchStore store = queue.store();
    spawner.run(
        live.record().requester().token(),
        job.uid(),
        () -> {
          Launches.Launch launch = store.launchesFrom(job).require(job.first());
          return new Spawner.Launch(launch.context(), store.contextOf(job), request.apply(launch));
        },
        why -> refuse(live, why),
        error -> failed(live, error));
  }

  /** Any thread may apply it. */
  private Function<Launches.Launch, SpawnRequest> requestFor(LiveJob live, Segment job) {
    Map<String, String> patterns =
        JobCommand.patterns(job, live.record().job().ad(), engine.machine().host().hostname());
    String token = live.record().requester().token();
    BatchTable table = queue.table();
    return launch -> {
      JobCommand command =
          launch.command().expand(patterns, job.batch().indexOf(job.first()), launch.item());
      if (command.set().contains(FAILED)) {
        List<String> set = new ArrayList<>(command.set());
        set.set(set.indexOf(FAILED), FAILED + failuresBefore(job, table));
        command = command.setting(set);
      }
      boolean append =
          job.starts() > 1 || (job.batch().array().isPresent() && launch.command().sharesAFile());
      return CommandFormat.spawning(job.first(), token, command, append);
    };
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
      spawner.release(live.record().requester().token(), false);
      new SubmittedAttempts(engine).withdraw(live);
      Segment job = queue.table().find(live.number).orElseThrow();
      queue.put(Attempts.abandoned(job, engine.clock().now() + PAUSE_SECONDS));
    }
  }
}
