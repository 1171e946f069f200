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
            .sorted(Comparator.comparingDouble(user -> real(user, "RecentUse")))
            .toList();
    if (!users.isEmpty()) {
      Table table = new Table().left("USER").right("WEIGHT NOW", "RECENT USE");
      for (AdView user : users) {
        table.row(
            List.of(
                user.text("Name"),
                amount(user, "UsedHere"),
                String.format(Locale.ROOT, "%.4f", real(user, "RecentUse"))));
      }
      lines.add("");
      lines.addAll(table.lines("  "));
      lines.add("Under fair share, the user with the least recent use is served first.");
    }
    return lines;
  }

  /** Every group and limit has a line, capped or not. */
  private static boolean isShown(AdView meter) {
    return meter.has("Quota")
        || real(meter, "LeftInTmpfs") > 0
        || meter.text("Kind").equals("limit")
        || (meter.text("Kind").equals("group") && meter.text("Resource").equals(Meter.WEIGHT));
  }

  private static List<String> caps(List<AdView> meters) {
    if (meters.isEmpty()) {
      return List.of("No quotas.");
    }
    Table table =
        new Table().left("KIND", "NAME", "RESOURCE").right("USED", "QUOTA", "HELD JOBS").left("");
    for (AdView meter : meters) {
      table.row(
          List.of(
              meter.text("Kind"),
              meter.text("Name"),
              meter.text("Resource").equals(Meter.COUNT) ? "-" : meter.text("Resource"),
              amount(meter, "Used"),
              meter.has("Quota") ? amount(meter, "Quota") : "none",
              Long.toString(meter.number("JobsHeld")),
              remarks(meter)));
    }
    return table.lines("  ");
  }

  private static String remarks(AdView meter) {
    StringJoiner remarks = new StringJoiner("; ");
    if (meter.has("AcceptsSurplus")) {
      remarks.add("may use surplus");
    } else if (meter.has("Quota") && !meter.value("Quota").equals(meter.value("ConfiguredQuota"))) {
      remarks.add(
          "another machine's quota; this one's is "
              + (meter.has("ConfiguredQuota") ? amount(meter, "ConfiguredQuota") : "none"));
    }
    if (real(meter, "UsedElsewhere") > 0) {
      remarks.add(amount(meter, "UsedElsewhere") + " on other machines");
    }
    if (real(meter, "LeftInTmpfs") > 0) {
      remarks.add(amount(meter, "LeftInTmpfs") + " left in tmpfs by ended jobs");
    }
    return remarks.toString();
  }

  private static String amount(AdView meter, String attribute) {
    return new Meter(Meter.Kind.GROUP, "", meter.text("Resource"))
        .format(Charges.thousandths(real(meter, attribute)));
  }

  private static double real(AdView meter, String attribute) {
    return meter.value(attribute).number().orElse(0);
  }
}
