package allot.agent.engine;

import allot.agent.loop.Errors;
import allot.agent.loop.EventLoop;
import allot.agent.state.JobRecord;
import allot.core.slot.Claim;
import allot.core.slot.Withheld;
import allot.core.topology.CpuSet;
import allot.linux.scratch.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes scratch directories. One that takes long, or will not go, keeps only its disk booked, and
 * is tried until it is gone, by later agents too.
 */
final class ScratchRemover {
  private static final Logger LOG = LoggerFactory.getLogger(ScratchRemover.class);

  /** Within this a removal is a part of the job's clean-up, and its wrapper waits for it. */
  private static final long QUICK_MILLIS = 500;

  private static final long FIRST_RETRY_MILLIS = 1000;
  private static final long LONGEST_RETRY_MILLIS = 60_000;

  private final Engine engine;

  /** Why each job's directory is still there. */
  private final SortedMap<Long, String> pending = new TreeMap<>();

  ScratchRemover(Engine engine) {
    this.engine = engine;
  }

  boolean isIdle() {
    return pending.isEmpty();
  }

  void resume() throws IOException {
    engine.services.health().notes().addSource(() -> List.copyOf(pending.values()));
    for (JobRecord record : engine.services.records().readScratch()) {
      adopt(record, start(record));
    }
  }

  /** Runs on a worker, before the job's record is retired. */
  void removeSoon(JobRecord record) {
    if (record.grant() == null || record.grant().scratch() == null) {
      return;
    }
    FutureTask<?> removal = start(record);
    try {
      removal.get(QUICK_MILLIS, TimeUnit.MILLISECONDS);
    } catch (ExecutionException | TimeoutException | InterruptedException late) {
      engine.services.records().keepScratch(record);
      // This reaches the loop before the news that the job's slot is free.
      engine.loop().post(() -> adopt(record, removal));
    }
  }

  private FutureTask<?> start(JobRecord record) {
    Scratch scratch = scratchOf(record);
    FutureTask<?> removal =
        new FutureTask<>(
            () -> {
              scratch.remove();
              return scratch;
            });
    engine.loop().detach(removal);
    return removal;
  }

  private static Scratch scratchOf(JobRecord record) {
    JobRecord.Grant grant = Objects.requireNonNull(record.grant());
    return new Scratch(Path.of(Objects.requireNonNull(grant.scratch())));
  }

  private void adopt(JobRecord record, FutureTask<?> removal) {
    if (!pending.containsKey(record.job().number())) {
      Claim claim = Objects.requireNonNull(record.grant()).claim();
      engine.registry.change(state -> state.corrected(state.allocations().keepingDisk(claim)));
      explain(record, "is being removed");
      await(record, removal, FIRST_RETRY_MILLIS);
    }
  }

  private void await(JobRecord record, FutureTask<?> removal, long retryMillis) {
    EventLoop loop = engine.loop();
    loop.offload(
        () -> {
          removal.get();
          engine.services.records().removeScratch(record.job().number());
          return record;
        },
        this::removed,
        error -> {
          String cause = Errors.describe(error.getCause() instanceof Exception e ? e : error);
          String why = explain(record, "cannot be removed, though allot keeps trying: " + cause);
          if (retryMillis == FIRST_RETRY_MILLIS) {
            LOG.warn(why);
          }
          long next = Math.min(2 * retryMillis, LONGEST_RETRY_MILLIS);
          loop.after(retryMillis, () -> await(record, start(record), next));
        });
  }

  private void removed(JobRecord record) {
    Claim claim = Objects.requireNonNull(record.grant()).claim();
    engine.registry.change(state -> state.corrected(state.allocations().freeingDisk(claim)));
    pending.remove(record.job().number());
    withhold();
  }

  private String explain(JobRecord record, String predicate) {
    long job = record.job().number();
    String why =
        "job %s keeps its disk while its scratch directory, %s, %s"
            .formatted(job, scratchOf(record).holder(), predicate);
    pending.put(job, why);
    withhold();
    return why;
  }

  /** Gives the jobs that wait the reason. */
  private void withhold() {
    String why = pending.isEmpty() ? "" : pending.values().iterator().next();
    new Corrections(engine).withhold("scratch", Withheld.ofCpus(CpuSet.EMPTY, why));
  }
}
