package allot.core.gpu;

import allot.classad.ClassAd;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Every card that NVML has shown, with its health.
 *
 * @param all in the order of their indices
 * @param driverFault why the driver as a whole cannot be asked, if it is there and cannot
 */
public record Cards(List<Card> all, @Nullable String driverFault) {
  public static final Cards NONE = new Cards(List.of(), null);

  private static final int SHORT_ID = "GPU-".length() + 8;

  public Cards {
    all = List.copyOf(all);
  }

  /**
   * What is known after one more probe. A card that is missing from it stays, offline. Each keeps
   * its first index, since NVML closes up the numbers when a card is lost.
   *
   * @param failures why NVML could not describe the card at each index
   */
  public Cards after(
      List<Card> seen, Map<Integer, String> failures, @Nullable String newDriverFault) {
    Map<String, Integer> indices = new HashMap<>();
    all.stream()
        .filter(card -> !card.isUnknown())
        .forEach(card -> indices.put(card.board(), card.index()));
    List<Card> next = new ArrayList<>();
    Set<String> answered = new HashSet<>();
    for (Card card : seen) {
      answered.add(card.board());
      int index =
          indices.computeIfAbsent(card.board(), board -> unused(card.index(), indices.values()));
      next.add(card.at(index));
    }
    for (Card card : all) {
      if (newDriverFault != null) {
        next.add(card.withFault(newDriverFault));
      } else if (!card.isUnknown() && !answered.contains(card.board())) {
        next.add(card.withFault(failures.getOrDefault(card.index(), "NVML no longer lists it")));
      }
    }
    int nameless = failures.size() - (indices.size() - answered.size());
    for (Map.Entry<Integer, String> failure : new TreeMap<>(failures).entrySet()) {
      if (nameless > 0 && !indices.containsValue(failure.getKey())) {
        nameless--;
        next.add(Card.unknown(failure.getKey(), unclaimedMinor(next), failure.getValue()));
      }
    }
    next.sort(Comparator.comparingInt(Card::index));
    return new Cards(next, newDriverFault);
  }

  private static int unused(int wanted, Collection<Integer> taken) {
    int number = wanted;
    while (taken.contains(number)) {
      number++;
    }
    return number;
  }

  /** The driver gives out minors from 0, so a nameless card has one that no other card has. */
  private static int unclaimedMinor(List<Card> cards) {
    List<Integer> taken =
        cards.stream().map(card -> (int) Card.number(card.facts(), Card.MINOR)).toList();
    int minor = unused(0, taken);
    for (long skipped = cards.stream().filter(Card::isUnknown).count(); skipped > 0; skipped--) {
      minor = unused(minor + 1, taken);
    }
    return minor;
  }

  /** With one physical card offline, and so each of its MIG instances. */
  public Cards withFault(String board, String fault) {
    List<Card> next = new ArrayList<>(all);
    next.replaceAll(card -> card.board().equals(board) ? card.withFault(fault) : card);
    return new Cards(next, driverFault);
  }

  /** What the slots are laid out from. A driver that is loaded anew may change any of it. */
  public Cards withoutFaults() {
    return new Cards(all.stream().map(card -> card.withFault(null)).toList(), null);
  }

  /** HTCondor's name for a card: the start of its UUID, unless that could be another's too. */
  public String idOf(Card card) {
    String uuid = card.uuid();
    String start = uuid.substring(0, Math.min(SHORT_ID, uuid.length()));
    return uuid.startsWith("GPU-")
            && all.stream().filter(other -> other.isCalled(start)).count() == 1
        ? start
        : uuid;
  }

  /** The index that nvidia-smi shows; for a MIG instance, a dot and its place on the card too. */
  public String labelOf(Card card) {
    List<Card> siblings = all.stream().filter(other -> other.board().equals(card.board())).toList();
    return card.index() + (card.uuid().equals(card.board()) ? "" : "." + siblings.indexOf(card));
  }

  /** The one card that an id means, going by the UUID among its properties if it has one. */
  public Optional<Card> find(String id, ClassAd properties) {
    String name = Card.uuidOf(id, properties).orElse(id);
    List<Card> found =
        all.stream().filter(card -> card.uuid().equals(name) || card.isCalled(name)).toList();
    return found.size() == 1 ? Optional.of(found.get(0)) : Optional.empty();
  }
}
