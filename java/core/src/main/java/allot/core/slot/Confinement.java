package allot.core.slot;

import allot.core.job.Origin;
import allot.core.machine.Host;
import allot.core.resource.Amounts;
import allot.core.resource.Gpus;
import allot.core.resource.Quantities;
import allot.core.resource.Share;
import allot.core.topology.CpuSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Cuts an offer down to what another engine granted the caller. */
final class Confinement {
  private Confinement() {}

  /** The offer for a caller whose engine's other jobs have taken these amounts already. */
  static Offer of(Offer offer, Origin.InsideEngine engine, Amounts taken) {
    return offer.withShares(
        cut(offer.whole(), offer, engine, Amounts.NONE), cut(offer.free(), offer, engine, taken));
  }

  private static Share cut(Share share, Offer offer, Origin.InsideEngine engine, Amounts taken) {
    CpuSet cpus = share.cpus().intersection(engine.cpus());
    Amounts amounts = share.amounts().withAtMost(Amounts.CPUS, cpus.size());
    Map<String, List<String>> ids = new HashMap<>(share.ids());
    for (String resource : share.amounts().names()) {
      boolean gpu = Quantities.isGpu(resource);
      String limited = gpu ? Host.GPUS : resource;
      if (engine.limits().names().contains(limited)) {
        long left = Math.max(0, engine.limits().get(limited) - taken.get(resource));
        amounts = amounts.withAtMost(resource, left);
      }
      // Where the engine spells its cards another way, only their number can be held to.
      if (gpu && !Gpus.among(offer.whole().idsOf(resource), engine.gpus()).isEmpty()) {
        List<String> granted = Gpus.among(share.idsOf(resource), engine.gpus());
        ids.put(resource, granted);
        amounts = amounts.withAtMost(resource, granted.size());
      }
    }
    return new Share(amounts, cpus, ids);
  }
}
