package allot.agent.recovery;

import allot.agent.engine.Corrections;
import allot.agent.engine.Engine;
import allot.agent.engine.LiveJob;
import allot.core.lifecycle.Event;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import allot.core.slot.Offer;
import allot.core.slot.Withheld;
import allot.core.topology.CpuSet;
import allot.core.topology.Placement;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deals with CPUs that go offline. The kernel lets a job that has lost all of its CPUs run on
 * everybody's, so such a job is given others, and nothing starts until it has them.
 */
record LostCpus(Engine engine) {
  private static final Logger LOG = LoggerFactory.getLogger(LostCpus.class);

  /**
   * Moves the jobs that it can, and returns what may not be granted.
   *
   * @param inDoubt what is withheld for other reasons
   */
  List<Withheld> review(CpuSet offline, Withheld inDoubt) {
    List<Withheld> withheld = new ArrayList<>();
    if (offline.isEmpty()) {
      return withheld;
    }
    CpuSet ours = engine.machine().host().topology().cpus();
    Withheld gone = ofOffline(ours.intersection(offline));
    if (!gone.isNothing()) {
      withheld.add(gone);
    }
    for (LiveJob job : engine.registry().activeJobs()) {
      CpuSet cpus = job.claim().share().cpus();
      if (offline.containsAll(cpus)
          && !job.claim().cpusShared()
          && !move(job, engine.allocations().withholding(inDoubt.and(gone)))
          && job.parent == null) {
        String why =
            "job %s runs on other jobs' CPUs, since its own (%s) are offline; nothing starts"
                + " until one is free for it, or they are back";
        withheld.add(Withheld.ofCpus(ours, why.formatted(job.number, cpus)));
      }
    }
    return withheld;
  }

  private static Withheld ofOffline(CpuSet cpus) {
    String which = cpus.size() == 1 ? "CPU " + cpus + " is" : "CPUs " + cpus + " are";
    String cure = "as root run `chcpu -e " + cpus + "`, or restart the agent to do without";
    return cpus.isEmpty()
        ? Withheld.NOTHING
        : Withheld.ofOffline(cpus, which + " offline, and not granted; " + cure);
  }

  private boolean move(LiveJob job, Allocations allocations) {
    Claim claim = job.claim();
    // Its own slot counts too, since a restart may have laid that on other CPUs.
    for (Offer offer : allocations.without(job.number).offersTo(claim.job().origin())) {
      CpuSet free = offer.free().cpus();
      if (!free.isEmpty()) {
        int count = Math.min(free.size(), claim.share().cpus().size());
        moveTo(job, Placement.place(allocations.machine().host().topology(), free, count));
        return true;
      }
    }
    return false;
  }

  private void moveTo(LiveJob job, CpuSet cpus) {
    String news =
        "job %s was moved to CPUs %s, since its own (%s) went offline"
            .formatted(job.number, cpus, job.claim().share().cpus());
    LOG.warn(news);
    engine.post(job, new Event.Noted(news, null));
    new Corrections(engine).move(job, cpus);
  }
}
