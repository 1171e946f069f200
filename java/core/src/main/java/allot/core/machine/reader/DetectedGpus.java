package allot.core.machine.reader;

import allot.classad.ClassAd;
import allot.classad.Value;
import allot.core.InputException;
import allot.core.Text;
import allot.core.gpu.Card;
import allot.core.gpu.Cards;
import allot.core.gpu.NvmlSettings;
import allot.core.knob.Knob;
import allot.core.knob.KnobName;
import allot.core.machine.CustomResource;
import allot.core.machine.Host;
import allot.core.resource.Gpus;
import allot.core.submit.Sizes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Offers the cards that NVML shows, or matches them with those that the configuration declares. */
record DetectedGpus(Cards cards) {
  private static final Knob DETECT = Knob.STARTD_DETECT_GPUS;

  /** Asks NVML, unless the configuration or an enclosing allocation wants no card. */
  static DetectedGpus read(Knobs knobs, SetupEnvironment environment, Host host)
      throws InputException {
    // Inside an allocation, others on a card are neighbours that its manager has put there.
    boolean unlimited =
        host.gpuLimit().isPresent() && knobs.text(Knob.GPU_OUTSIDE_MEMORY).isEmpty();
    NvmlSettings settings =
        new NvmlSettings(
            knobs.absolutePath(Knob.NVML_LIBRARY),
            knobs.seconds(Knob.NVML_TIMEOUT, 1),
            knobs.seconds(Knob.GPU_PROBE_INTERVAL, 1),
            unlimited ? Long.MAX_VALUE : knobs.size(Knob.GPU_OUTSIDE_MEMORY, Sizes.MIB));
    // HTCondor takes options for its discovery program here, or a word that turns it off.
    boolean wanted =
        !knobs.verbatim(DETECT).orElse(DETECT.defaultValue()).matches("(?i)false|no|off|0")
            && host.gpuLimit().orElse(1) > 0
            && !host.gpus().equals(Optional.of(List.of()));
    return new DetectedGpus(environment.cards(wanted ? Optional.of(settings) : Optional.empty()));
  }

  boolean isEmpty() {
    return cards.all().isEmpty();
  }

  /** What HTCondor's discovery program would print, as far as the ids go. */
  Inventory inventory(String tag) {
    String ids = String.join(", ", cards.all().stream().map(cards::idOf).toList());
    ClassAd ad = isEmpty() ? ClassAd.EMPTY : ClassAd.builder().put("Detected" + tag, ids).build();
    return new Inventory(tag, ad);
  }

  /** A count of GPUs means the first that many, if NVML shows as many. */
  Value named(Value amount, KnobName knob, Knobs knobs) {
    long count = (long) amount.number().orElse(0);
    if (count > cards.all().size() && !isEmpty()) {
      knobs.warn(
          knob,
          "%s counts %s GPUs but NVML shows %s, so they are only counted; "
                  .formatted(knob, count, cards.all().size())
              + "remove the line to use the real cards");
    }
    return count < 1 || count > cards.all().size()
        ? amount
        : Value.of(String.join(",", cards.all().stream().limit(count).map(cards::idOf).toList()));
  }

  /** An id's properties: NVML's, and beside them what its inventory said. */
  ClassAd properties(String id, ClassAd declared, KnobName knob, Knobs knobs) {
    Optional<Card> card = cards.find(id, declared);
    if (card.isEmpty() && Gpus.isUuid(id) && cards.all().stream().anyMatch(Card::isUnknown)) {
      return CustomResource.withFault(declared, "it is not among the cards that answer");
    }
    if (card.isEmpty()) {
      if (!isEmpty()) {
        knobs.warn(
            knob,
            Text.quoted(id)
                + " is no card that NVML shows, so it is only booked; name it by its UUID, as `nvidia-smi -L` prints it");
      }
      return declared;
    }
    ClassAd.Builder properties = declared.toBuilder().putAll(card.get().facts());
    properties.put(Card.BOARD_INDEX, (long) card.get().index());
    if (card.get().uuid().equals(card.get().board())) {
      properties.put(Card.INDEX, (long) card.get().index());
    }
    return CustomResource.withFault(properties.build(), card.get().fault());
  }

  /** Two jobs would get one card, each believing that it had it alone. */
  void refuseAliases(List<String> ids, Inventory inventory, KnobName knob, Knobs knobs)
      throws InputException {
    Map<String, String> idByUuid = new HashMap<>();
    for (String id : ids) {
      Optional<Card> card = cards.find(id, inventory.properties(id));
      String first = card.isEmpty() ? null : idByUuid.putIfAbsent(card.get().uuid(), id);
      if (first != null && !first.equals(id)) {
        throw knobs.wrong(
            knob,
            Text.quoted(first) + " and " + Text.quoted(id) + " are the same card; remove one");
      }
    }
  }

  /** Whether a name from a knob or an enclosing allocation means the card behind an id. */
  boolean isCalled(String id, ClassAd properties, String name) {
    Card card = cards.find(id, properties).orElse(null);
    return card != null
        && (card.isCalled(name)
            || (!card.uuid().equals(card.board()) && name.equals(card.board())));
  }
}
