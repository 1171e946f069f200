package allot.core.slot;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Expr;
import allot.core.job.JobAds;
import allot.core.machine.CustomResource;
import allot.core.resource.Share;
import java.util.List;

/** Describes slots under HTCondor's attribute names. */
public final class SlotAds {
  /** In the ads of an HTCondor job and of its slot: the name of its slot in HTCondor. */
  public static final String HTCONDOR_SLOT = "HTCondorSlot";

  private static final String PARTITIONABLE = "Partitionable";
  private static final String DYNAMIC = "Dynamic";
  private static final String STATIC = "Static";

  private SlotAds() {}

  /** A slot as a new job meets it: {@code Cpus} and the like are what is free in it. */
  public static ClassAd.Builder offered(Machine machine, Offer offer) {
    boolean whole = offer.kind() == Offer.Kind.STATIC;
    Share shown = whole ? offer.whole() : offer.free();
    return describe(
        machine, offer.home(), offer.name(), whole ? STATIC : PARTITIONABLE, offer.whole(), shown);
  }

  /** The slot that a job would be given, before it is. */
  public static ClassAd proposed(Machine machine, Offer offer, Share share) {
    String type = offer.kind() == Offer.Kind.STATIC ? STATIC : DYNAMIC;
    return describe(machine, offer.home(), offer.nextSlot(), type, share, share).build();
  }

  public static ClassAd.Builder claimed(Machine machine, Claim claim) {
    String type = claim.isStatic() ? STATIC : DYNAMIC;
    ClassAd.Builder ad =
        describe(machine, machine.homeOf(claim), claim.slot(), type, claim.share(), claim.share())
            .put("State", "Claimed")
            .put("Activity", "Busy")
            .put("EnteredCurrentState", claim.startedAt())
            .put("EnteredCurrentActivity", claim.startedAt())
            .put("JobStart", claim.startedAt())
            .put("JobId", claim.job().number())
            .put("RemoteOwner", JobAds.owner(claim.job().ad()))
            .put("CpusShared", claim.cpusShared());
    Expr inHtcondor = claim.job().ad().lookup(HTCONDOR_SLOT);
    if (inHtcondor != null) {
      ad.put(HTCONDOR_SLOT, inHtcondor);
    }
    return claim.isStatic()
        ? ad
        : ad.put("ParentSlot", claim.source()).put("SlotDepth", depthOf(claim.slot()));
  }

  private static long depthOf(String slot) {
    long depth = 0;
    for (int at = slot.indexOf('_'); at >= 0; at = slot.indexOf('_', at + 1)) {
      depth++;
    }
    return depth;
  }

  private static ClassAd.Builder describe(
      Machine machine, Partition home, String name, String type, Share whole, Share shown) {
    ClassAd.Builder ad =
        home.inherited()
            .overlay()
            .put("Name", name + "@" + machine.host().hostname())
            .put("SlotType", type)
            .put("PartitionableSlot", type.equals(PARTITIONABLE))
            .put("DynamicSlot", type.equals(DYNAMIC))
            .put("State", "Unclaimed")
            .put("Activity", "Idle")
            .put("AssignedCpus", whole.cpus().toString())
            .put("CpusShared", machine.cpusShared());
    for (String resource : machine.resources()) {
      ad.put(resource, shown.amounts().get(resource));
      ad.put("TotalSlot" + resource, whole.amounts().get(resource));
      List<String> ids = whole.idsOf(resource);
      if (!ids.isEmpty()) {
        ad.put("Assigned" + resource, String.join(",", ids));
      }
    }
    for (CustomResource gpus : machine.layout().gpus()) {
      CardAds.addTo(ad, gpus, whole, shown);
    }
    return ad;
  }

  /** JOB_MAX_PROCESSES for this slot, or 0 if it comes to no number. */
  public static long maxProcesses(Machine machine, Claim claim) {
    ClassAd slot = claimed(machine, claim).build();
    Expr limit = machine.settings().maxProcesses();
    return (long)
        Evaluator.evaluate(limit, slot, claim.job().ad(), claim.startedAt()).number().orElse(0);
  }
}
