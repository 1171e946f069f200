package allot.cli.view;

import allot.core.submit.Moments;
import java.time.ZoneId;
import java.util.List;

/** What {@code allot reserve --list} prints. */
public final class ReservationTable {
  private ReservationTable() {}

  public static List<String> render(List<AdView> reservations, ZoneId zone) {
    if (reservations.isEmpty()) {
      return List.of("No reservations.");
    }
    Table<AdView> table = new Table<>(reservations);
    table.right("ID", each -> each.number("Id"));
    table.left(
        "FOR", each -> each.has("Group") ? "group " + each.text("Group") : each.text("User"));
    table.left("FROM", each -> Moments.format(each.number("From"), zone));
    table.left("TO", each -> Moments.format(each.number("To"), zone));
    table.left("RESOURCES", each -> each.text("Description"));
    table.left("", each -> each.isTrue("AtRisk") ? "(running jobs may hold some of it)" : "");
    return table.lines("  ");
  }
}
