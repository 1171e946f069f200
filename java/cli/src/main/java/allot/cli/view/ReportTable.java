package allot.cli.view;

import allot.classad.ClassAd;
import allot.core.Text;
import allot.core.job.UsageTotals;
import allot.core.job.UsageTotals.Grouping;
import allot.core.submit.Durations;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What {@code allot report} prints, as a table or as comma-separated values. */
public final class ReportTable {
  private ReportTable() {}

  public static List<String> render(Grouping key, List<AdView> rows) {
    if (rows.isEmpty()) {
      return List.of("No job ended in that time.");
    }
    List<AdView> all = new ArrayList<>(rows);
    if (rows.size() > 1) {
      all.add(total(key, rows));
    }
    Table<AdView> table = new Table<>(all);
    table.left(key.name(), row -> row.text(key.attribute()).replaceFirst("^$", "-"));
    table.right("JOBS", row -> row.number(UsageTotals.JOBS.attribute()));
    table.right("FAILED", row -> row.number(UsageTotals.FAILURES.attribute()));
    table.right("CPU HELD", row -> hours(row, UsageTotals.CPU_HELD));
    table.right("USED", row -> hours(row, UsageTotals.CPU_USED));
    table.right("GiB HELD", row -> hours(row, UsageTotals.MEMORY_HELD));
    table.right("USED", row -> hours(row, UsageTotals.MEMORY_USED));
    table.right("GPU HELD", row -> hours(row, UsageTotals.GPU_HELD));
    table.right("USED", row -> hours(row, UsageTotals.GPU_USED));
    table.right("MEAN WAIT", ReportTable::meanWait);
    table.right("LONGEST", row -> Durations.format(row.number(UsageTotals.LONGEST_WAIT)));
    List<String> lines = table.lines("  ");
    lines.addAll(List.of("", "HELD and USED are in hours. A job's memory counts at its peak."));
    return lines;
  }

  private static AdView total(Grouping key, List<AdView> rows) {
    ClassAd.Builder ad = ClassAd.builder().put(key.attribute(), "(total)");
    for (UsageTotals sum : UsageTotals.values()) {
      ad.put(sum.attribute(), rows.stream().mapToDouble(row -> row.real(sum.attribute())).sum());
    }
    long longest =
        rows.stream().mapToLong(row -> row.number(UsageTotals.LONGEST_WAIT)).max().orElse(0);
    return new AdView(ad.put(UsageTotals.LONGEST_WAIT, longest).build(), 0);
  }

  private static String hours(AdView row, UsageTotals sum) {
    return String.format(Locale.ROOT, "%.2f", row.real(sum.attribute()));
  }

  private static String meanWait(AdView row) {
    double hours = row.real(UsageTotals.WAIT.attribute()) / row.real(UsageTotals.JOBS.attribute());
    return Durations.format(Math.round(hours * 3600));
  }

  public static List<String> csv(Grouping key, List<AdView> rows) {
    List<String> columns =
        Stream.concat(
                Stream.of(UsageTotals.values()).map(UsageTotals::attribute),
                Stream.of(UsageTotals.LONGEST_WAIT))
            .toList();
    List<String> lines = new ArrayList<>();
    lines.add(key.attribute() + "," + String.join(",", columns));
    for (AdView row : rows) {
      StringBuilder line = new StringBuilder(textCell(row.text(key.attribute())));
      for (String column : columns) {
        line.append(',')
            .append(BigDecimal.valueOf(row.real(column)).stripTrailingZeros().toPlainString());
      }
      lines.add(line.toString());
    }
    return lines;
  }

  /** An apostrophe keeps a spreadsheet from running a user's text as a formula. */
  private static String textCell(String text) {
    String shown = Text.printable(text);
    String cell = shown.matches("(?s)\\s*[-=+@].*") ? "'" + shown : shown;
    return cell.matches("[^\",;\\s]*") ? cell : '"' + cell.replace("\"", "\"\"") + '"';
  }
}
