package allot.agent.history;

import allot.agent.engine.Corrections;
import allot.agent.engine.Engine;
import allot.agent.engine.FinishedJob;
import allot.agent.engine.JobHook;
import allot.agent.loop.Errors;
import allot.agent.protocol.Message;
import allot.classad.ClassAd;
import allot.classad.SyntaxException;
import allot.core.job.MemoryEstimates;
import allot.core.job.MemoryRange;
import allot.core.job.Privacy;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the scheduler's {@link MemoryEstimates}, from the history and then from each job's end. */
public record MemoryLearner(Engine engine, History history) implements JobHook {
  private static final Logger LOG = LoggerFactory.getLogger(MemoryLearner.class);

  /** A job that is smaller says nothing about a booking, and its end is spared the work. */
  private static final long LEAST_BYTES = 16 << 20;

  @Override
  public void open() {
    engine
        .loop()
        .offload(
            this::recall,
            earlier ->
                new Corrections(engine).expect(engine.allocations().estimates().orElse(earlier)),
            error ->
                LOG.warn("earlier jobs' use of memory is unknown: {}", Errors.describe(error)));
  }

  /** Runs on a worker. */
  private MemoryEstimates recall() throws Exception {
    List<String> newestFirst =
        history.page(new Message("history"), new Privacy.Viewer("", true)).all("ad");
    MemoryEstimates estimates = MemoryEstimates.NONE;
    for (int i = newestFirst.size() - 1; i >= 0; i--) {
      try {
        estimates = estimates.after(ClassAd.parse(newestFirst.get(i)));
      } catch (SyntaxException e) {
        LOG.debug("a line of the history is damaged", e); // `allot history` reports it
      }
    }
    return estimates;
  }

  @Override
  public void ended(FinishedJob job) {
    FinishedJob.Measured measured = job.measured();
    if (measured != null
        && (measured.total().peakMemoryBytes() >= LEAST_BYTES
            || MemoryRange.isAskedBy(job.record().job().ad()))) {
      new Corrections(engine).expect(engine.allocations().estimates().after(job.ad()));
    }
  }
}
