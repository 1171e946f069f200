package allot.core.match;

import allot.core.gpu.GpuShares;
import allot.core.machine.CustomResource;
import allot.core.resource.Gpus;
import allot.core.resource.Quantities;
import allot.core.resource.Share;
import allot.core.slot.Offer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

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
    List<String> remarks = new ArrayList<>();
    long part = largestPart(shortage, offer, resource);
    if (part > 0) {
      remarks.add("the most on any one card is " + Gpus.format(part));
    }
    if (Quantities.isGpu(resource) && GpuShares.memoryWanted(shortage.sizing().ad()) > 0) {
      remarks.add("`allot status` shows each card's memory");
    }
    if (shortage.asked().get(resource) > 1
        && offer.kind() == Offer.Kind.PARTITIONABLE
        && offer.free().idsOf(resource).stream().anyMatch(id -> id.startsWith("MIG-"))) {
      remarks.add("several MIG instances are given only to a require_gpus that names MIG");
    }
    for (CustomResource custom : shortage.layout().resources()) {
      if (custom.name().equalsIgnoreCase(resource) && offer.kind() != Offer.Kind.ENCLOSING) {
        remarks.addAll(offline(custom, offer));
      }
    }
    return remarks.isEmpty() ? "" : " (" + String.join("; ", remarks) + ")";
  }

  private static List<String> offline(CustomResource resource, Offer offer) {
    if (resource.countFault() != null) {
      return List.of("offline: " + resource.countFault());
    }
    Map<String, List<String>> byReason = new LinkedHashMap<>();
    for (String id : offer.home().spec().ids().getOrDefault(resource.name(), List.of())) {
      String reason = resource.faultOf(id);
      if (reason != null && !offer.whole().idsOf(resource.name()).contains(id)) {
        byReason.computeIfAbsent(reason, first -> new ArrayList<>()).add(id);
      }
    }
    return byReason.entrySet().stream()
        .map(each -> "offline: " + String.join(", ", each.getValue()) + ": " + each.getKey())
        .toList();
  }
}
