package allot.core.match;

import allot.core.gpu.GpuShares;
import allot.core.resource.Gpus;
import allot.core.resource.Quantities;
import allot.core.resource.Share;
import allot.core.slot.Offer;
import java.util.ArrayList;
import java.util.List;

/** The words for a shortage of GPUs, where shares, MIG and failed cards make a count misleading. */
final class CardReasons {
  private CardReasons() {}

  /** The most that one card has free, in thousandths, if the job lacks even one card; else 0. */
  static long largestPart(Obstacle.Shortage shortage, Offer offer, String resource) {
    Share free = offer.free();
    long most = 0;
    for (String id : free.parts().isEmpty() ? List.<String>of() : free.idsOf(resource)) {
      most = Math.max(most, free.thousandthsOf(resource, id));
    }
    return most < shortage.sizing().partOf(resource) ? most : 0;
  }

  /** What to add to a count of the cards that the job could have. */
  static String remarks(Obstacle.Shortage shortage, Offer offer, String resource) {
    if (!Quantities.isGpu(resource)) {
      return "";
    }
    List<String> remarks = new ArrayList<>();
    long part = largestPart(shortage, offer, resource);
    if (part > 0) {
      remarks.add("the most on any one card is " + Gpus.format(part));
    }
    if (GpuShares.memoryWanted(shortage.sizing().ad()) > 0) {
      remarks.add("`allot status` shows each card's memory");
    }
    if (shortage.asked().get(resource) > 1
        && offer.kind() == Offer.Kind.PARTITIONABLE
        && offer.free().idsOf(resource).stream().anyMatch(id -> id.startsWith("MIG-"))) {
      remarks.add("several MIG instances are given only to a require_gpus that names MIG");
    }
    List<String> failed =
        new ArrayList<>(offer.home().spec().ids().getOrDefault(resource, List.of()));
    failed.removeAll(offer.home().share().idsOf(resource));
    failed.removeAll(offer.whole().idsOf(resource));
    if (!failed.isEmpty() && offer.kind() != Offer.Kind.ENCLOSING) {
      remarks.add("offline: " + String.join(", ", failed));
    }
    return remarks.isEmpty() ? "" : " (" + String.join("; ", remarks) + ")";
  }
}
