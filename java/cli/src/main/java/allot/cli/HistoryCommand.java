package allot.cli;

import allot.agent.protocol.Message;
import allot.classad.ClassAd;
import allot.classad.SyntaxException;
import allot.cli.client.AgentClient;
import allot.cli.view.AdView;
import allot.cli.view.HistoryTable;
import allot.core.InputException;
import allot.core.Text;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    customSynopsis = {
      "allot history [JOB...] [--user NAME] [--limit N | --all]",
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

  @Parameters(paramLabel = "JOB", description = "Only the jobs with these numbers.")
  private List<String> jobs = List.of();

  @Option(
      names = {"--user", "-u"},
      paramLabel = "NAME",
      description = "Only this user's jobs.")
  private @Nullable String user;

  @Option(
      names = {"--limit", "-limit", "-match", "-n"},
      paramLabel = "N",
      description = "Only the newest N of the jobs that match.")
  private @Nullable Long limit;

  @Option(names = "--all", description = "Put every job that matches in the table.")
  private boolean all;

  @Mixin private Listing listing = new Listing();

  private List<String> numbers = List.of();
  private final List<String> missing = new ArrayList<>();
  private Optional<String> next = Optional.empty();
  private long damaged;

  @Override
  int call() throws IOException, InputException {
    check();
    boolean cut = limit == null && !all && jobs.isEmpty() && listing.isTable();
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
    if (listing.isTable() && shown == 0 && jobs.isEmpty()) {
      print(List.of("No finished jobs" + (user != null || listing.isFiltered() ? " match." : ".")));
    } else if (cut && more) {
      print(List.of("", "These are the last " + most + "; --limit N or --all shows more."));
    }
    return reportGaps(!more && next.isEmpty());
  }

  private void check() throws InputException {
    listing.check();
    if (limit != null && (all || limit < 1)) {
      throw new InputException(
          all ? "--limit cannot go with --all; choose one" : "--limit must be 1 or more");
    }
    for (String job : jobs) {
      if (job.matches("\\p{Alpha}.*")) {
        throw new InputException(
            Text.quoted(job) + " is not a job's number; for a user's jobs, put --user before it");
      }
    }
    numbers = JobNumber.parseAll(jobs);
    missing.addAll(numbers.stream().distinct().toList());
  }

  private List<AdView> nextPage(AgentClient agent, long enough) throws IOException {
    Message query = Message.fromClient("history").addAll("job", numbers);
    if (user != null) {
      query.add("user", user);
    }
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
        missing.remove(Long.toString(ad.number("ClusterId")));
        if (listing.admits(ad)) {
          ads.add(ad);
        }
      } catch (SyntaxException e) {
        damaged++;
      }
    }
    if (!numbers.isEmpty() && missing.isEmpty()) {
      next = Optional.empty();
    }
    return ads;
  }

  private int reportGaps(boolean readToTheEnd) {
    if (damaged > 0) {
      say("damaged lines of the history were skipped: " + damaged);
    }
    if (!readToTheEnd || missing.isEmpty() || user != null) {
      return 0;
    }
    say(
        "the history has no job "
            + String.join(", ", missing)
            + "; `allot queue` lists those that have not ended");
    return 1;
  }
}
