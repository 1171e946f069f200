package allot.agent.report;

import allot.classad.ClassAd;
import allot.classad.Value;
import allot.core.gpu.Card;
import allot.core.gpu.Cards;
import allot.core.gpu.Reading;
import allot.core.job.JobAds;
import allot.core.machine.CardNames;
import allot.core.machine.CustomResource;
import allot.core.machine.OfflineList;
import allot.core.resource.Gpus;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import allot.core.slot.Machine;
import allot.linux.gpu.Driver;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What the agent's ad says of its cards, for {@code status}, {@code doctor} and metrics. */
public final class CardReport {
  private CardReport() {}

  /** An ad for each card that has a name. */
  public static Value cards(Allocations allocations, Driver driver) {
    List<Value> ads = new ArrayList<>();
    for (CustomResource gpus : allocations.machine().layout().gpus()) {
      for (String id :
          Stream.concat(gpus.ids().stream(), gpus.offline().stream()).distinct().toList()) {
        ads.add(Value.of(card(gpus, id, allocations, driver)));
      }
    }
    return Value.of(ads);
  }

  private static ClassAd card(
      CustomResource gpus, String id, Allocations allocations, Driver driver) {
    ClassAd properties = gpus.properties(id);
    if (gpus.offline().contains(id)) {
      properties = CustomResource.withFault(properties, "the configuration withholds it");
    }
    ClassAd.Builder ad =
        properties.toBuilder()
            .put("Id", id)
            .put("Online", properties.lookup(CustomResource.FAULT) == null);
    Cards known = driver.cards();
    known.find(id, properties).ifPresent(card -> ad.put("Index", known.labelOf(card)));
    long booked = 0;
    List<String> holders = new ArrayList<>();
    for (Claim claim : allocations.claims()) {
      long held =
          CardNames.current(allocations.machine().layout(), claim.share())
              .thousandthsOf(gpus.name(), id);
      if (held > 0 && claim.depth() == 0) {
        booked += held;
        holders.add(claim.job().number() + " (" + JobAds.owner(claim.job().ad()) + ")");
      }
    }
    Reading reading = Card.uuidOf(id, properties).map(driver::reading).orElse(null);
    if (reading != null) {
      ad.put("MemoryUsedMb", reading.usedMib());
      if (reading.percent() != Reading.UNKNOWN) {
        ad.put("Utilization", reading.percent() / 100.0);
      }
    }
    return ad.put("Booked", Gpus.amount(booked)).put("Holders", Value.ofTexts(holders)).build();
  }

  public static List<String> faults(Cards cards, Machine machine) {
    if (cards.driverFault() != null) {
      return List.of(
          "NVML cannot be asked, so no GPU is granted: "
              + cards.driverFault()
              + "; see that nvidia-smi works, or correct NVML_LIBRARY");
    }
    List<String> faults = new ArrayList<>();
    for (CustomResource gpus : machine.layout().gpus()) {
      for (String id : gpus.failedAmong(gpus.ids())) {
        if (gpus.properties(id).lookup(OfflineList.CAUSE) == null) {
          faults.add(
              "%s is offline: %s; dmesg may say more, and `allot reload` checks the card again"
                  .formatted(id, gpus.faultOf(id)));
        }
      }
    }
    return faults;
  }
}
