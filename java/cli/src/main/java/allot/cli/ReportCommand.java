package allot.cli;

import allot.agent.protocol.Message;
import allot.cli.client.AgentClient;
import allot.cli.client.Query;
import allot.cli.view.AdView;
import allot.cli.view.ReportTable;
import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.core.job.UsageTotals.Grouping;
import allot.core.submit.Moments;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    customSynopsis =
        "allot report [--since WHEN] [--until WHEN] [--by user|group|name] [--json | --csv]",
    description = "Adds up finished jobs: failures, the hours held and used, and the waits.")
final class ReportCommand extends BaseCommand {
  @Option(
      names = "--since",
      paramLabel = "WHEN",
      description = "Only jobs that ended then or later: 30d (ago), 08:00 or 2030-01-31.")
  private @Nullable String since;

  @Option(names = "--until", paramLabel = "WHEN", description = "Only jobs that ended before then.")
  private @Nullable String until;

  @Option(
      names = "--by",
      paramLabel = "KEY",
      description = "A row for each user (the default), group or name.")
  private String by = "user";

  @Option(names = "--json", description = "Print one JSON array.")
  private boolean json;

  @Option(names = "--csv", description = "Print comma-separated values, under a header.")
  private boolean csv;

  @Override
  int call() throws IOException, InputException {
    if (json && csv) {
      throw new InputException("--json cannot go with --csv; choose one");
    }
    if (!by.matches("(?i)user|group|name")) {
      throw Place.of("--by").error(Text.quoted(by) + " is not a choice; write user, group or name");
    }
    Grouping key = Grouping.valueOf(by.toUpperCase(Locale.ROOT));
    long now = Instant.now().getEpochSecond();
    ZoneId zone = ZoneId.systemDefault();
    long from = since == null ? 0 : Moments.parsePast(since, Place.of("--since"), now, zone);
    long to =
        until == null || until.equalsIgnoreCase("now")
            ? Long.MAX_VALUE
            : Moments.parsePast(until, Place.of("--until"), now, zone);
    if (from >= to) {
      throw new InputException("--since must be before --until");
    }
    Message query = Message.fromClient("report").add("by", by).add("since", from).add("until", to);
    List<AdView> rows = Query.SLOTS.ads(AgentClient.find().askOrStart(query));
    if (json) {
      print(List.of(AdJson.array(rows)));
    } else {
      print(csv ? ReportTable.csv(key, rows) : ReportTable.render(key, rows));
    }
    return 0;
  }
}
