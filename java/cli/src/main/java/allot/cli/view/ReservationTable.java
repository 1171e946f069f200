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
    Table table = new Table().right("ID").left("FOR", "FROM", "TO", "RESOURCES", "");
    for (AdView each : reservations) {
      table.row(
          List.of(
              Long.toString(each.number("Id")),
              each.has("Group") ? "group " + each.text("Group") : each.text("User"),
              Moments.format(each.number("From"), zone),
              Moments.format(each.number("To"), zone),
              each.text("Description"),
              each.value("AtRisk").isTrue() ? "(running jobs may hold some of it)" : ""));
    }
    return table.lines("  ");
  }
}
