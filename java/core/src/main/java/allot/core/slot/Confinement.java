package allot.core.slot;

import allot.core.gpu.Card;
import allot.core.job.Origin;
import allot.core.machine.CustomResource;
import allot.core.machine.Host;
import allot.core.resource.Amounts;
import allot.core.resource.Gpus;
import allot.core.resource.Quantities;
import allot.core.resource.Share;
import java.util.List;

/** Cuts an offer down to what another engine granted the caller. */
final class Confinement {
  private Confinement() {}

  /** The offer for a caller whose engine's other jobs have taken this much already. */
  static Offer of(Machine machine, Offer offer, Origin.InsideEngine engine, Share taken) {
    return offer.withShares(
        cut(machine, offer.whole(), offer, engine, Share.NONE),
        cut(machine, offer.free(), offer, engine, taken));
  }

  private static Share cut(
      Machine machine, Share share, Offer offer, Origin.InsideEngine engine, Share taken) {
    Share cut = share.withCpus(share.cpus().intersection(engine.cpus()));
    Amounts amounts = share.amounts().withAtMost(Amounts.CPUS, cut.cpus().size());
    for (String resource : share.amounts().names()) {
      boolean gpu = Quantities.isGpu(resource);
      long used = taken.amounts().get(resource);
      if (gpu && goesByName(machine, resource, offer, engine)) {
        cut = cut.keeping(resource, Gpus.among(share.idsOf(resource), engine.gpus()));
        amounts = amounts.withAtMost(resource, cut.idsOf(resource).size());
        // A card that is only partly taken is still on offer.
        used -= taken.idsOf(resource).size() - taken.wholeIdsOf(resource).size();
      }
      String limited = gpu ? Host.GPUS : resource;
      if (engine.limits().names().contains(limited)) {
        amounts = amounts.withAtMost(resource, Math.max(0, engine.limits().get(limited) - used));
      }
    }
    return cut.withAmounts(amounts);
  }

  /**
   * Where the engine spells its cards another way, only their number can be held to. That will not
   * do for real cards: an index counts only those that the engine's filter shows, so it could be
   * any.
   */
  private static boolean goesByName(
      Machine machine, String resource, Offer offer, Origin.InsideEngine engine) {
    List<String> ids = offer.whole().idsOf(resource);
    for (CustomResource gpus : machine.layout().gpus()) {
      if (gpus.name().equals(resource)
          && !engine.gpus().isEmpty()
          && ids.stream().anyMatch(id -> gpus.properties(id).lookup(Card.MINOR) != null)) {
        return true;
      }
    }
    return !Gpus.among(ids, engine.gpus()).isEmpty();
  }
}
