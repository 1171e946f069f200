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
    table.left("", ReservationTable::risk);
    return table.lines("  ");
  }

  private static String risk(AdView reservation) {
    List<String> jobs = reservation.texts("JobsInTheWay");
    if (!jobs.isEmpty()) {
      return "(in its way: " + String.join(", ", jobs) + ")";
    }
    return reservation.isTrue("AtRisk") ? "(some of it is offline)" : "";
  }
}
