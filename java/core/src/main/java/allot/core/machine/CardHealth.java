package allot.core.machine;

import allot.classad.ClassAd;
import allot.core.gpu.Card;
import allot.core.gpu.Cards;
import allot.core.resource.Quantities;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Brings a layout up to date with the cards' health, without dividing the machine again. */
public final class CardHealth {
  private CardHealth() {}

  public static Layout apply(Cards cards, Layout layout) {
    if (cards.all().isEmpty()) {
      return layout;
    }
    List<CustomResource> resources = new ArrayList<>(layout.resources());
    resources.replaceAll(
        resource -> Quantities.isGpu(resource.name()) ? apply(cards, resource) : resource);
    return new Layout(
        layout.totals(), layout.swapKib(), layout.oversubscribed(), resources, layout.slots());
  }

  private static CustomResource apply(Cards cards, CustomResource gpus) {
    Map<String, ClassAd> byId = new HashMap<>(gpus.propertiesById());
    byId.replaceAll(
        (id, properties) -> {
          Optional<Card> card = cards.find(id, properties);
          if (card.isPresent()) {
            return CustomResource.withFault(properties, card.get().fault());
          }
          // A MIG instance that was there when the slots were laid out has been destroyed.
          return properties.lookup(Card.MINOR) == null
              ? properties
              : CustomResource.withFault(properties, "NVML no longer lists it");
        });
    return gpus.withProperties(byId);
  }
}
