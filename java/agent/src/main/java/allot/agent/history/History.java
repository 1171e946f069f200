package allot.agent.history;

import allot.agent.engine.FinishedJob;
import allot.agent.engine.JobHook;
import allot.agent.protocol.Message;
import allot.agent.state.ExitFiles;
import allot.agent.state.HistoryFiles;
import allot.agent.state.HistoryReader;
import allot.agent.state.JobRecord;
import allot.agent.state.RecordStore;
import allot.agent.state.StoredTotals;
import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.job.JobSelector;
import allot.core.job.Privacy.Viewer;
import allot.core.job.UsageTotals;
import allot.core.machine.Reporting;
import allot.linux.process.Self;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records finished jobs, on a thread of its own. A job's record stays as {@code N.ended} until its
 * line is written, so the next agent finds whatever this one did not get to.
 */
public final class History implements JobHook, Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(History.class);
  private static final long RETRY_SECONDS = 2;
  private static final long CLOSING_SECONDS = 5;
  private static final int MOST_UNWRITTEN_CHARACTERS = 8 << 20;
  private static final int MOST_IN_A_PAGE = 1000;

  private record Entry(long job, String line) {}

  /** The newest part of the history at one moment. */
  private record Head(List<String> unwritten, HistoryReader.Position end) {}

  private final RecordStore records;
  private final StoredTotals totals;
  private final ScheduledThreadPoolExecutor writer =
      new ScheduledThreadPoolExecutor(1, work -> Self.daemon("allot-history", work));
  private volatile Reporting limits;
  private volatile @Nullable String fault;

  // Only the writer's thread uses these.
  private final HistoryFiles files;
  private final Deque<Entry> unwritten = new ArrayDeque<>();
  private long unwrittenCharacters;

  /** Opens it before any job is adopted, and records those that the last agent left unrecorded. */
  public History(Path state, RecordStore records, Reporting limits, String hostname, long now)
      throws IOException {
    this.records = records;
    this.limits = limits;
    this.totals = new StoredTotals(state);
    this.files = new HistoryFiles(state, this::keepTotals);
    writer.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    List<JobRecord> left = records.readRetired();
    if (!left.isEmpty()) {
      recover(left, new ExitFiles(state, Self.uid() == 0).read(left), hostname, now);
    }
  }

  /**
   * A record is removed straight after its line is written, so only the newest lines can have one.
   */
  private void recover(
      List<JobRecord> left, Map<Long, ExitFiles.Status> exits, String hostname, long now)
      throws IOException {
    List<String> newest =
        HistoryReader.read(files.directory(), files.end(), line -> true, MOST_IN_A_PAGE).lines();
    for (JobRecord record : left) {
      if (newest.stream().anyMatch(HistoryLine.ofAttempt(record.job().ad()))) {
        records.removeRetired(record.job().number());
      } else {
        ExitFiles.Status status = exits.get(record.job().number());
        ended(FinishedJob.unseen(record, status == null ? null : status.exit(), hostname, now));
      }
    }
  }

  /** A failure must not stop a rotation, which may be what makes room on a full disk. */
  private void keepTotals() {
    try {
      totals.catchUp();
    } catch (IOException e) {
      LOG.warn("reports lack the jobs of any history file that goes now: {}", e.getMessage());
    }
  }

  /** Answers {@code allot report}. It blocks, and includes every job that has been announced. */
  public Message report(Message query)
      throws InputException, IOException, InterruptedException, ExecutionException {
    if (!writer.submit(this::head).get().unwritten().isEmpty()) {
      throw new IOException(fault);
    }
    try {
      List<ClassAd> rows =
          totals.report(
              UsageTotals.Grouping.valueOf(
                  query.text("by").orElse("user").toUpperCase(Locale.ROOT)),
              query.text("since").map(Long::parseLong).orElse(0L),
              query.text("until").map(Long::parseLong).orElse(Long.MAX_VALUE));
      return new Message("ads").addAll("ad", rows.stream().map(ClassAd::toString).toList());
    } catch (IllegalArgumentException e) {
      throw new InputException(
          "a report is by user, group or name, between two numbers of seconds");
    }
  }

  public void configure(Reporting newLimits) {
    limits = newLimits;
  }

  /** Why the history cannot be written, while it cannot. */
  public List<String> faults() {
    String now = fault;
    return now == null ? List.of() : List.of(now);
  }

  @Override
  public void ended(FinishedJob job) {
    writer.execute(
        () -> {
          try {
            add(new Entry(job.number(), HistoryLine.of(job.ad())));
          } catch (RuntimeException | StackOverflowError e) {
            LOG.error("the record of job {} met a bug", job.number(), e);
          }
        });
  }

  private void add(Entry entry) {
    if (unwrittenCharacters > MOST_UNWRITTEN_CHARACTERS) {
      LOG.warn("job {} will enter the history only when the agent next starts", entry.job());
      return;
    }
    unwritten.add(entry);
    unwrittenCharacters += entry.line().length();
    if (fault == null) {
      write();
    }
  }

  private void write() {
    try {
      for (Entry entry = unwritten.peek(); entry != null; entry = unwritten.peek()) {
        Reporting now = limits;
        files.append(entry.line(), now.historyBytes(), now.historyRotations());
        unwritten.remove();
        unwrittenCharacters -= entry.line().length();
        records.removeRetired(entry.job());
      }
      if (fault != null) {
        LOG.info("the history is written again");
        fault = null;
      }
    } catch (IOException e) {
      String why =
          "cannot write the history in %s (%s)".formatted(files.directory(), e.getMessage())
              + "; the agent keeps the records and tries again, so make room or mend it there";
      if (fault == null) {
        LOG.warn(why);
      }
      fault = why;
      if (!writer.isShutdown()) {
        writeLater();
      }
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // write reports its own failures
  private void writeLater() {
    writer.schedule(this::write, RETRY_SECONDS, TimeUnit.SECONDS);
  }

  /** Answers a query with one page. It blocks, and includes every job that has been announced. */
  public Message page(Message query, Viewer viewer)
      throws InputException, IOException, InterruptedException, ExecutionException {
    JobSelector jobs = JobSelector.read(query::all).askedBy(viewer.name());
    Predicate<String> wanted = HistoryLine.matching(jobs, viewer, Instant.now().getEpochSecond());
    String limit = query.text("limit").orElse(Integer.toString(MOST_IN_A_PAGE));
    if (!limit.matches("[1-9][0-9]{0,17}")) {
      throw new InputException("the limit of a history query must be a positive number");
    }
    Message answer = new Message("ads");
    UnaryOperator<String> shown = line -> HistoryLine.seenBy(viewer, line);
    HistoryReader.Position before;
    Optional<String> place = query.text("before");
    if (place.isPresent()) {
      before =
          HistoryReader.Position.parse(place.get())
              .orElseThrow(() -> new InputException("before must be the next of an earlier page"));
    } else {
      Head head = writer.submit(this::head).get();
      answer.addAll("ad", head.unwritten().stream().filter(wanted).map(shown).toList());
      before = head.end();
    }
    int most = (int) Math.min(Long.parseLong(limit), MOST_IN_A_PAGE);
    HistoryReader.Page page = HistoryReader.read(files.directory(), before, wanted, most);
    page.next().ifPresent(next -> answer.add("next", next.toString()));
    return answer.addAll("ad", page.lines().stream().map(shown).toList());
  }

  private Head head() {
    List<String> lines = new ArrayList<>();
    unwritten.descendingIterator().forEachRemaining(entry -> lines.add(entry.line()));
    return new Head(lines, files.end());
  }

  @Override
  public void close() throws IOException {
    try (totals) {
      // A last try, behind whatever is queued.
      writer.submit(this::write).get(CLOSING_SECONDS, TimeUnit.SECONDS);
      files.close();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException e) {
      throw new IOException("the next agent will finish writing the history", e);
    } finally {
      writer.shutdown();
    }
  }
}
