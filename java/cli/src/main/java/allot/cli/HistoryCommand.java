package allot.cli;

import allot.agent.protocol.Message;
import allot.classad.ClassAd;
import allot.classad.SyntaxException;
import allot.cli.client.AgentClient;
import allot.cli.view.AdView;
import allot.cli.view.HistoryTable;
import allot.core.InputException;
import allot.core.job.ExitStatus;
import allot.core.job.JobSelector;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    customSynopsis = {
      "allot history [JOBS] [--limit N | --all]",
      "                     " + Listing.SYNOPSIS
    },
    description =
        "Shows finished jobs, newest first: what each used of its grant, and how it ended. The"
            + " table has the last 20; the other forms have all.",
    preprocessor = Listing.StyleSuffix.class)
final class HistoryCommand extends BaseCommand {
  private static final long TABLE_ROWS = 20;

  /** A longer table starts again with its headings, so that it need not be held whole. */
  private static final int ROWS_AT_ONCE = 1000;

  @Mixin private JobFilter jobs = new JobFilter();

  @Option(
      names = {"--limit", "-limit", "-match", "-n"},
      paramLabel = "N",
      description = "Only the newest N of the jobs that match.")
  private @Nullable Long limit;

  @Option(names = "--all", description = "Put every job that matches in the table.")
  private boolean all;

  @Mixin private Listing listing = new Listing();

  private JobSelector selector = JobSelector.ANY;
  private final List<JobSelector.Range> missing = new ArrayList<>();

  /** The jobs asked for by number of which an older record may follow. */
  private long incomplete;

  private Optional<String> next = Optional.empty();
  private long damaged;

  @Override
  int call() throws IOException, InputException {
    check();
    boolean cut = limit == null && !all && selector.ranges().isEmpty() && listing.isTable();
    long most = limit != null ? limit : cut ? TABLE_ROWS : Long.MAX_VALUE;
    AgentClient agent = AgentClient.find();
    List<AdView> held = new ArrayList<>();
    long shown = 0;
    boolean more;
    do {
      // One beyond the limit shows whether older jobs match.
      held.addAll(nextPage(agent, Math.min(most, ROWS_AT_ONCE) + 1));
      more = shown + held.size() > most;
      if (more) {
        held.subList((int) (most - shown), held.size()).clear();
      }
      if (!held.isEmpty() && (held.size() >= ROWS_AT_ONCE || more || next.isEmpty())) {
        if (listing.isTable()) {
          print(HistoryTable.render(held, ZoneId.systemDefault()));
        } else {
          listing.printPart(held, shown == 0, out());
        }
        shown += held.size();
        held.clear();
      }
    } while (!more && next.isPresent());
    listing.endParts(shown == 0, out());
    if (listing.isTable() && shown == 0 && (missing.isEmpty() || !selector.isByNumber())) {
      boolean filtered = listing.isFiltered() || !selector.isByNumber();
      print(List.of("No finished jobs" + (filtered ? " match." : ".")));
    } else if (cut && more) {
      print(List.of("", "These are the last " + most + "; --limit N or --all shows more."));
    }
    return reportGaps(!more && next.isEmpty());
  }

  private void check() throws IOException, InputException {
    listing.check(session);
    if (limit != null && (all || limit < 1)) {
      throw new InputException(
          all ? "--limit cannot go with --all; choose one" : "--limit must be 1 or more");
    }
    selector = jobs.selector(false, List.of());
    missing.addAll(selector.ranges());
    incomplete = missing.stream().mapToLong(range -> range.last() - range.first() + 1).sum();
  }

  private List<AdView> nextPage(AgentClient agent, long enough) throws IOException {
    Message query = Message.fromClient("history");
    selector.writeTo(query::add);
    if (!listing.isFiltered()) {
      query.add("limit", enough);
    }
    next.ifPresent(place -> query.add("before", place));
    Message answer = agent.askOrStart(query);
    next = answer.text("next");
    long now = Instant.now().getEpochSecond();
    List<AdView> ads = new ArrayList<>();
    for (String line : answer.all("ad")) {
      try {
        AdView ad = new AdView(ClassAd.parse(line), now);
        long number = ad.number("ClusterId");
        missing.removeIf(range -> range.first() <= number && number <= range.last());
        // Only a submitted job, which counts its starts, has more than one record.
        if (!ad.has("NumJobStarts") && --incomplete == 0) {
          next = Optional.empty();
        }
        if (listing.admits(ad)) {
          ads.add(ad);
        }
      } catch (SyntaxException e) {
        damaged++;
      }
    }
    return ads;
  }

  private int reportGaps(boolean readToTheEnd) {
    if (damaged > 0) {
      say("damaged lines of the history were skipped: " + damaged);
    }
    if (!readToTheEnd || missing.isEmpty() || !selector.isByNumber()) {
      return 0;
    }
    say(
        "the history has no job "
            + missing.stream().map(Object::toString).collect(Collectors.joining(", "))
            + "; `allot queue` lists those that have not ended");
    return ExitStatus.NEGATIVE;
  }
}
