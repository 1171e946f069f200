package allot.cli.view;

import allot.core.quota.Charges;
import allot.core.quota.Meter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/** What {@code allot quota} prints: the caps, then the users in their order of service. */
public final class QuotaTable {
  private QuotaTable() {}

  public static List<String> render(List<AdView> meters) {
    List<String> lines =
        new ArrayList<>(caps(meters.stream().filter(QuotaTable::isShown).toList()));
    List<AdView> users =
        meters.stream()
            .filter(meter -> meter.has("RecentUse"))
            .sorted(Comparator.comparingDouble(user -> user.real("RecentUse")))
            .toList();
    if (!users.isEmpty()) {
      Table<AdView> table = new Table<>(users);
      table.left("USER", user -> user.text("Name"));
      table.right("WEIGHT NOW", user -> amount(user, "UsedHere"));
      table.right("RECENT USE", user -> String.format(Locale.ROOT, "%.4f", user.real("RecentUse")));
      lines.add("");
      lines.addAll(table.lines("  "));
      lines.add("Under fair share, the user with the least recent use is served first.");
    }
    return lines;
  }

  /** Every group and limit has a line, capped or not. */
  private static boolean isShown(AdView meter) {
    return meter.has("Quota")
        || meter.real("LeftInTmpfs") > 0
        || meter.text("Kind").equals("limit")
        || (meter.text("Kind").equals("group") && meter.text("Resource").equals(Meter.WEIGHT));
  }

  private static List<String> caps(List<AdView> meters) {
    if (meters.isEmpty()) {
      return List.of("No quotas.");
    }
    Table<AdView> table = new Table<>(meters);
    table.left("KIND", meter -> meter.text("Kind"));
    table.left("NAME", meter -> meter.text("Name"));
    table.left(
        "RESOURCE",
        meter -> meter.text("Resource").equals(Meter.COUNT) ? "-" : meter.text("Resource"));
    table.right("USED", meter -> meter.has("IsDefault") ? "-" : amount(meter, "Used"));
    table.right("QUOTA", meter -> meter.has("Quota") ? amount(meter, "Quota") : "none");
    table.right("HELD JOBS", meter -> meter.number("JobsHeld"));
    table.left("", QuotaTable::remarks);
    return table.lines("  ");
  }

  private static String remarks(AdView meter) {
    StringJoiner remarks = new StringJoiner("; ");
    if (meter.has("IsDefault")) {
      remarks.add("for each " + meter.text("Kind") + " that has none of its own");
    }
    if (meter.has("AcceptsSurplus")) {
      remarks.add("may use surplus");
    } else if (meter.has("Quota") && !meter.value("Quota").equals(meter.value("ConfiguredQuota"))) {
      remarks.add(
          "another machine's quota; this one's is "
              + (meter.has("ConfiguredQuota") ? amount(meter, "ConfiguredQuota") : "none"));
    }
    if (meter.real("UsedElsewhere") > 0) {
      remarks.add(amount(meter, "UsedElsewhere") + " on other machines");
    }
    if (meter.real("LeftInTmpfs") > 0) {
      remarks.add(amount(meter, "LeftInTmpfs") + " left in tmpfs by ended jobs");
    }
    return remarks.toString();
  }

  private static String amount(AdView meter, String attribute) {
    return new Meter(Meter.Kind.GROUP, "", meter.text("Resource"))
        .format(Charges.thousandths(meter.real(attribute)));
  }
}
