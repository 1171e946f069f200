package allot.agent.engine;

import allot.agent.state.JobRecord;
import allot.classad.ClassAd;
import allot.core.htcondor.JobFacts;
import allot.core.lifecycle.State;
import allot.core.slot.Machine;
import allot.core.slot.SlotAds;

/** The ads of a job that holds a slot, with its use, as listings and PREEMPT see them. */
public final class RunningAds {
  private RunningAds() {}

  public static ClassAd.Builder ofSlot(Engine engine, LiveJob job) {
    JobRecord.Grant grant = job.grant();
    ClassAd.Builder ad =
        job.use()
            .addTo(SlotAds.claimed(engine.machine(), job.claim()))
            .put("Activity", activityOf(job))
            .put("LoadAvg", job.use().cpusInUse())
            .put("TotalJobRunTime", job.runMillis(engine.clock().bootMillis()) / 1000);
    JobFacts.text(JobFacts.SLOT, job.record().job().ad())
        .ifPresent(name -> ad.put(JobFacts.SLOT, name));
    return grant.cgroup() == null
        ? ad.put("CpuEnforcement", "watched")
            .put("MemoryEnforcement", "watched")
            .put("DeviceEnforcement", "booked")
        : ad.put("CgroupPath", grant.cgroup().directory());
  }

  private static String activityOf(LiveJob job) {
    if (job.state() instanceof State.Cleaning) {
      return job.state().isStuck() ? "Stuck" : "Killing";
    }
    if (job.suspension().isActive()) {
      return "Suspended";
    }
    return job.state() instanceof State.Stopping ? "Vacating" : "Busy";
  }

  public static ClassAd ofJob(Machine machine, LiveJob job) {
    return job.use().addTo(job.claim().jobAd(machine.host().hostname())).build();
  }
}
