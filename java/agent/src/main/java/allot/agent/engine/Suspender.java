package allot.agent.engine;

import allot.agent.loop.Errors;
import allot.core.job.Suspension;
import allot.core.lifecycle.Event;
import allot.linux.enforce.Enclosure;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes a job's record, its processes and its sub-jobs agree with its suspension. */
final class Suspender {
  private static final Logger LOG = LoggerFactory.getLogger(Suspender.class);

  private final Engine engine;
  private final ClaimWriter claims;

  Suspender(Engine engine) {
    this.engine = engine;
    this.claims = new ClaimWriter(engine);
  }

  void apply(LiveJob job) {
    Suspension before = job.claim().suspension();
    Suspension after = job.suspension();
    claims.book(job, job.claim().with(after));
    if (job.state().isEnding()) {
      return; // frozen processes can be killed
    }
    job.executor.run("cannot record job " + job.number, claims.recording(job));
    // On adoption nothing has changed, and the last agent may not have got as far as the thaw.
    boolean thaws = before.freezes() || (before.equals(after) && !after.isActive());
    Enclosure enclosure = job.enclosure();
    job.executor.perform(
        () -> {
          if (after.freezes() || thaws) {
            enclosure.freeze(after.freezes());
          }
        },
        () -> job.children().forEach(this::followParent),
        error -> failed(job, after, error));
    claims.announce(job);
  }

  /** A job that cannot be frozen runs on, and so must its clock. */
  private void failed(LiveJob job, Suspension wanted, Exception error) {
    String verb = wanted.freezes() ? "suspend" : "resume";
    LOG.warn("cannot {} job {}: {}", verb, job.number, Errors.describe(error));
    wanted.causes().forEach(cause -> engine.post(job, new Event.Resume(cause)));
  }

  void followParent(LiveJob job) {
    if (job.parent != null) {
      Suspension around = job.parent.suspension();
      set(job, Suspension.Cause.ENCLOSING_JOB, around.freezes());
      set(job, Suspension.Cause.EXTERNAL, around.has(Suspension.Cause.EXTERNAL));
    }
  }

  private void set(LiveJob job, Suspension.Cause cause, boolean holds) {
    engine.post(job, holds ? new Event.Suspend(cause) : new Event.Resume(cause));
  }
}
