package allot.agent.batch;

import allot.agent.spawn.SubmitterContext;
import allot.agent.state.Database;
import allot.agent.state.Database.Transaction;
import allot.agent.state.StateDirectory;
import allot.core.InputException;
import allot.core.batch.Batch;
import allot.core.batch.BatchTable;
import allot.core.batch.Indices;
import allot.core.batch.Segment;
import allot.core.batch.Segment.Status;
import allot.core.job.EndCause;
import allot.core.job.JobSelector.Range;
import allot.core.lifecycle.Exit;
import allot.linux.files.FileNames;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.pcollections.TreePSet;

/** The submitted jobs on disk. Every method blocks. See docs/state.md for the format. */
public final class BatchStore implements Closeable {
  private static final int VERSION = 1;
  private static final int READ_AHEAD = 64;
  private static final int SHORT_BYTES = 4096;
  private static final List<String> SCHEMA =
      List.of(
          "CREATE TABLE counter (last INTEGER NOT NULL)",
          "INSERT INTO counter VALUES (0)",
          "CREATE TABLE contexts (digest BLOB PRIMARY KEY, context BLOB NOT NULL)",
          "CREATE TABLE items (job INTEGER PRIMARY KEY, item BLOB NOT NULL)",
          """
          CREATE TABLE batches (first INTEGER PRIMARY KEY, last INTEGER NOT NULL, token TEXT,
            uid INTEGER, gid INTEGER, owner TEXT, date INTEGER, program TEXT, arguments TEXT,
            first_index INTEGER, step INTEGER, at_once INTEGER, after_ok TEXT, after_any TEXT,
            retries INTEGER, rerun INTEGER, bytes INTEGER, context BLOB, command BLOB)""",
          "CREATE INDEX batches_by_token ON batches (token)",
          """
          CREATE TABLE segments (last INTEGER PRIMARY KEY, first INTEGER NOT NULL,
            batch INTEGER NOT NULL, priority INTEGER, starts INTEGER, retries INTEGER,
            date INTEGER, status TEXT NOT NULL, token TEXT, boot TEXT, cause TEXT,
            by_signal INTEGER, exit INTEGER, request TEXT NOT NULL)""");

  /** What an agent starts from. */
  record Contents(BatchTable table, long lastNumber) {}

  /**
   * A new batch.
   *
   * @param token of the message that submitted it, if its numbers are in the answer
   * @param items one for each job, or none
   */
  @SuppressWarnings("ArrayRecordComponent") // it is only ever written out
  record Entry(Segment jobs, @Nullable String token, byte[] command, List<String> items) {}

  private final Database database;

  public BatchStore(Path state) {
    database =
        new Database(state.resolve(StateDirectory.QUEUE).resolve("queue.db"), VERSION, SCHEMA);
  }

  Contents read() throws IOException {
    return database.exists()
        ? database.transact(BatchStore::read)
        : new Contents(BatchTable.EMPTY, 0);
  }

  private static Contents read(Transaction sql) throws SQLException, IOException {
    Map<Long, Batch> batches = new HashMap<>();
    sql.query("SELECT * FROM batches", BatchStore::batchIn).forEach(b -> batches.put(b.id(), b));
    // Written after the state directory was deleted under an agent, and with it their commands.
    sql.update("DELETE FROM segments WHERE batch NOT IN (SELECT first FROM batches)");
    BatchTable table = BatchTable.EMPTY;
    for (Segment segment : sql.query("SELECT * FROM segments", row -> segmentIn(row, batches))) {
      table = table.with(segment);
    }
    long last = sql.query("SELECT last FROM counter", row -> row.getLong(1)).get(0);
    return new Contents(table.withChanged(TreePSet.empty()), last);
  }

  /** The jobs that a message with this token has already made. */
  List<Range> submittedWith(int uid, String token) throws IOException {
    return database.transact(
        sql ->
            sql.query(
                "SELECT first, last FROM batches WHERE token = ? AND uid = ? ORDER BY first",
                BatchStore::rangeIn,
                token,
                uid));
  }

  List<Entry> add(List<Entry> entries, byte[] context) throws IOException {
    byte[] digest = digestOf(context);
    return database.transact(
        sql -> {
          sql.update("INSERT OR IGNORE INTO contexts VALUES (?, ?)", digest, context);
          for (Entry entry : entries) {
            insert(sql, entry, digest);
          }
          return entries;
        });
  }

  private static void insert(Transaction sql, Entry entry, byte[] context) throws SQLException {
    Batch batch = entry.jobs().batch();
    Indices array = batch.array().orElse(new Indices(0, 0, 0, 0));
    sql.update(
        "INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        batch.id(),
        batch.numbers().last(),
        entry.token(),
        batch.submitter().uid(),
        batch.submitter().gid(),
        batch.submitter().name(),
        batch.submitter().date(),
        batch.program(),
        batch.arguments(),
        array.first(),
        array.step(),
        array.atOnce(),
        BatchTable.format(batch.after()),
        BatchTable.format(batch.afterAny()),
        batch.retries(),
        batch.rerun(),
        batch.storedBytes(),
        context,
        entry.command());
    long job = batch.id();
    for (String item : entry.items()) {
      sql.update("INSERT INTO items VALUES (?, ?)", job++, FileNames.encode(item));
    }
    insert(sql, entry.jobs());
    sql.update("UPDATE counter SET last = max(last, ?)", batch.numbers().last());
  }

  /** Writes the segments that have changed, and removes the batches that have none left. */
  void write(BatchTable table, boolean anyForgotten) throws IOException {
    database.transact(
        sql -> {
          for (long key : table.changed()) {
            Segment segment = table.all().get(key);
            if (segment == null) {
              sql.update("DELETE FROM segments WHERE last = ?", key);
            } else {
              insert(sql, segment);
            }
          }
          if (anyForgotten) {
            String gone = " FROM batches WHERE first NOT IN (SELECT batch FROM segments)";
            for (Range jobs : sql.query("SELECT first, last" + gone, BatchStore::rangeIn)) {
              sql.update("DELETE FROM items WHERE job BETWEEN ? AND ?", jobs.first(), jobs.last());
            }
            sql.update("DELETE" + gone);
            sql.update("DELETE FROM contexts WHERE digest NOT IN (SELECT context FROM batches)");
          }
          return table;
        });
  }

  private static void insert(Transaction sql, Segment segment) throws SQLException {
    Status.Running running = segment.status() instanceof Status.Running run ? run : null;
    Status.Ended ended = segment.status() instanceof Status.Ended end ? end : null;
    Exit exit = ended == null ? null : ended.exit();
    sql.update(
        "INSERT OR REPLACE INTO segments VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        segment.last(),
        segment.first(),
        segment.batch().id(),
        segment.priority(),
        segment.starts(),
        segment.retries(),
        segment.date(),
        wordFor(segment.status()),
        running == null ? null : running.token(),
        running == null ? null : running.bootId(),
        ended == null ? null : ended.cause().name(),
        exit == null ? null : exit.bySignal(),
        exit == null ? null : exit.number(),
        segment.request());
  }

  private static String wordFor(Status status) {
    if (status instanceof Status.Running running) {
      return running.cancelled() ? "cancelling" : "running";
    }
    return status instanceof Status.Ended
        ? "ended"
        : status instanceof Status.Held ? "held" : "waiting";
  }

  /** What starts this job, and with it whatever is short of the next few. */
  Launches launchesFrom(Segment job) throws IOException {
    long first = job.first();
    long last = first + READ_AHEAD - 1;
    return database.transact(
        sql -> {
          List<Launches.Command> commands =
              sql.query(
                  """
                  SELECT first, last, hex(context), command,
                    EXISTS (SELECT 1 FROM items WHERE job = first)
                  FROM batches WHERE first BETWEEN ?1 AND ?2
                    AND (first = ?1 OR length(command) <= ?3)""",
                  row ->
                      new Launches.Command(
                          rangeIn(row),
                          row.getString(3),
                          CommandFormat.read(row.getBytes(4)),
                          row.getBoolean(5)),
                  job.batch().id(),
                  last,
                  SHORT_BYTES);
          Map<Long, String> items = new HashMap<>();
          sql.query(
                  """
                  SELECT job, item FROM items WHERE job BETWEEN ?1 AND ?2
                    AND (job = ?1 OR length(item) <= ?3)""",
                  row -> Map.entry(row.getLong(1), FileNames.decode(row.getBytes(2))),
                  first,
                  last,
                  SHORT_BYTES)
              .forEach(item -> items.put(item.getKey(), item.getValue()));
          return new Launches(commands, items);
        });
  }

  SubmitterContext contextOf(Segment job) throws IOException {
    List<SubmitterContext> found =
        database.transact(
            sql ->
                sql.query(
                    """
                    SELECT contexts.context FROM batches JOIN contexts ON digest = batches.context
                    WHERE first = ?""",
                    row -> SubmitterContext.decode(row.getBytes(1)),
                    job.batch().id()));
    return found.stream().findFirst().orElseThrow(Launches::missing);
  }

  private static Range rangeIn(ResultSet row) throws SQLException {
    return new Range(row.getLong("first"), row.getLong("last"));
  }

  private static Batch batchIn(ResultSet row) throws SQLException, IOException {
    Range numbers = rangeIn(row);
    long count = numbers.last() - numbers.first() + 1;
    Indices array =
        new Indices(row.getLong("first_index"), row.getLong("step"), count, row.getLong("at_once"));
    return new Batch(
        numbers,
        new Batch.Submitter(
            row.getInt("uid"),
            row.getInt("gid"),
            row.getString("owner").intern(),
            row.getLong("date")),
        row.getString("program"),
        row.getString("arguments"),
        Optional.of(array).filter(indices -> indices.step() > 0),
        rangesIn(row.getString("after_ok")),
        rangesIn(row.getString("after_any")),
        row.getInt("retries"),
        row.getBoolean("rerun"),
        row.getLong("bytes"));
  }

  private static List<Range> rangesIn(String text) throws IOException {
    List<Range> ranges = new ArrayList<>();
    try {
      for (String word : text.isEmpty() ? new String[0] : text.split(" ", -1)) {
        ranges.add(Range.parse(word));
      }
    } catch (InputException e) {
      throw new IOException("the queue has a damaged dependency: " + e.getMessage(), e);
    }
    return List.copyOf(ranges);
  }

  private static Segment segmentIn(ResultSet row, Map<Long, Batch> batches) throws SQLException {
    return new Segment(
        rangeIn(row),
        Objects.requireNonNull(batches.get(row.getLong("batch"))),
        statusIn(row),
        row.getString("request").intern(),
        row.getInt("priority"),
        row.getInt("starts"),
        row.getInt("retries"),
        row.getLong("date"));
  }

  private static Status statusIn(ResultSet row) throws SQLException {
    String word = row.getString("status");
    return switch (word) {
      case "waiting" -> new Status.Waiting();
      case "held" -> new Status.Held();
      case "running", "cancelling" ->
          new Status.Running(
              row.getString("token"), row.getString("boot"), word.equals("cancelling"));
      default ->
          new Status.Ended(
              EndCause.valueOf(row.getString("cause")),
              row.getObject("exit") == null
                  ? null
                  : new Exit(row.getBoolean("by_signal"), row.getLong("exit")));
    };
  }

  private static byte[] digestOf(byte[] bytes) throws IOException {
    try {
      return MessageDigest.getInstance("SHA-256").digest(bytes);
    } catch (NoSuchAlgorithmException e) {
      throw new IOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    database.close();
  }
}
