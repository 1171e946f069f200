package allot.cli.view;

import allot.core.gpu.Card;
import java.util.List;

/** The cards, as {@code allot status} lists them below the slots. */
final class CardTable {
  private CardTable() {}

  static List<String> render(List<AdView> cards) {
    Table<AdView> table = new Table<>(cards);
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

  private static String memory(AdView card) {
    return (card.has("MemoryUsedMb") ? Long.toString(card.number("MemoryUsedMb")) : "-")
        + (card.has(Card.MEMORY) ? "/" + card.number(Card.MEMORY) + " MiB" : "");
  }

  private static String health(AdView card) {
    if (!card.isTrue("Online")) {
      return "offline: " + card.text("OfflineReason");
    }
    return card.has("MemoryUsedMb") ? "ok" : "not checked";
  }
}
