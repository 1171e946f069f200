package allot.agent.engine;

import allot.agent.loop.EventLoop;
import allot.agent.state.JobRecord;
import allot.core.slot.Claim;

/** Carries a change of a running job's claim to the allocations, its record and its files. */
record ClaimWriter(Engine engine) {

  /** Changes what the agent holds in memory. */
  void book(LiveJob job, Claim claim) {
    JobRecord.Grant grant = job.grant().with(claim).dueBy(job.enclosingDeadline());
    engine.registry.amend(job, job.record.granted(grant));
  }

  /** The step that stores the job's record as it is now. */
  EventLoop.Step recording(LiveJob job) {
    JobRecord record = job.record;
    return () -> {
      engine.services.records().write(record);
      engine.services.records().copy(record);
    };
  }

  /** Tells the job, the monitors and the queue. Its sub-jobs' deadlines follow its own. */
  void announce(LiveJob job) {
    if (!job.state().isActive()) {
      return;
    }
    job.executor.run(
        "cannot rewrite the ads of job " + job.number, engine.launcher.environmentOf(job)::rewrite);
    announceBooking(job);
    for (LiveJob sub : job.children()) {
      if (sub.state().isActive()
          && !sub.grant().dueBy(job.grant().deadline()).deadline().equals(sub.grant().deadline())) {
        book(sub, sub.claim());
        sub.executor.run("cannot record job " + sub.number, recording(sub));
        announce(sub);
      }
    }
  }

  /** For a change that the job's files do not show: they have its ceiling, not its booking. */
  void announceBooking(LiveJob job) {
    engine.hooks.forEach(hook -> hook.changed(job));
    engine.queue.scheduleSoon();
  }
}
