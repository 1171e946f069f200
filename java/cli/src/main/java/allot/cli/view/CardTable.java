package allot.cli.view;

import allot.classad.Evaluator;
import allot.classad.Value;
import allot.core.gpu.Card;
import java.util.ArrayList;
import java.util.List;

/** The cards, as {@code allot status} lists them below the slots. */
final class CardTable {
  private CardTable() {}

  /** Nothing on a machine without cards. */
  static List<String> render(AdView agent) {
    if (!(agent.value("Cards") instanceof Value.ListValue list) || list.elements().isEmpty()) {
      return List.of();
    }
    Table table =
        new Table().left("GPU", "Model").right("Booked", "Use", "Memory").left("Jobs", "Health");
    for (Value element : Evaluator.elements(list, agent.nowSeconds())) {
      if (element instanceof Value.AdValue card) {
        table.row(row(new AdView(card.ad(), agent.nowSeconds())));
      }
    }
    List<String> lines = new ArrayList<>(List.of(""));
    lines.addAll(table.lines("  "));
    return lines;
  }

  private static List<String> row(AdView card) {
    boolean read = card.has("MemoryUsedMb");
    String health =
        card.isTrue("Online")
            ? (read ? "ok" : "not checked")
            : "offline: " + card.text("OfflineReason");
    return List.of(
        card.text("Id"),
        card.has(Card.NAME) ? card.text(Card.NAME) : "-",
        card.amount("Booked"),
        card.has("Utilization")
            ? Math.round(card.value("Utilization").number().orElse(0) * 100) + "%"
            : "-",
        (read ? Long.toString(card.number("MemoryUsedMb")) : "-")
            + (card.has(Card.MEMORY) ? "/" + card.number(Card.MEMORY) + " MiB" : ""),
        card.texts("Holders").isEmpty() ? "-" : String.join(", ", card.texts("Holders")),
        health);
  }
}
