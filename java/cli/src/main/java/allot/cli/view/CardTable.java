package allot.cli.view;

import allot.core.gpu.Card;
import allot.core.machine.OfflineList;
import java.util.List;

/** The cards, as {@code allot status} lists them below the slots. */
final class CardTable {
  private CardTable() {}

  static List<String> render(List<AdView> cards) {
    Table<AdView> table = new Table<>(cards);
    table.left("#", card -> card.textOr("Index", "-"));
    table.left("GPU", card -> card.text("Id"));
    table.left("Model", card -> card.textOr(Card.NAME, "-"));
    table.right("Booked", card -> card.amount("Booked"));
    table.right(
        "Use", card -> card.has("Utilization") ? Cells.percent(card.real("Utilization")) : "-");
    table.right("Memory", CardTable::memory);
    table.left(
        "Jobs",
        card -> card.texts("Holders").isEmpty() ? "-" : String.join(", ", card.texts("Holders")));
    table.left("Health", CardTable::health);
    return table.lines("  ");
  }

  /** The number that {@code top} gives a card: nvidia-smi's, or else its place in the list. */
  static String numberOf(AdView card, List<AdView> all) {
    return card.textOr("Index", Integer.toString(all.indexOf(card)));
  }

  /** Of a card that is not granted. */
  static String state(AdView card) {
    return card.textOr(OfflineList.CAUSE, "").equals("outsider") ? "busy" : "offline";
  }

  private static String memory(AdView card) {
    return (card.has("MemoryUsedMb") ? Long.toString(card.number("MemoryUsedMb")) : "-")
        + (card.has(Card.MEMORY) ? "/" + card.number(Card.MEMORY) + " MiB" : "");
  }

  private static String health(AdView card) {
    if (!card.isTrue("Online")) {
      return state(card) + ": " + card.text("OfflineReason");
    }
    return card.has("MemoryUsedMb") ? "ok" : "not checked";
  }
}
