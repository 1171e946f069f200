package allot.agent.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.classad.ClassAd;
import allot.classad.SyntaxException;
import allot.core.job.UsageTotals;
import allot.core.job.UsageTotals.Grouping;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.input.BoundedInputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The history's sums, which outlast its files. They are brought up to date from those files, with
 * the place reached in the same transaction, so a job's end costs no sync and none counts twice.
 */
public final class StoredTotals implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(StoredTotals.class);
  private static final int VERSION = 1;
  private static final int LONGEST_NAME = 256;

  private static final List<String> SCHEMA =
      List.of(
          "CREATE TABLE counted (file TEXT PRIMARY KEY, bytes INTEGER NOT NULL) WITHOUT ROWID",
          "CREATE TABLE totals (ended INTEGER, \"User\" TEXT, \"Group\" TEXT, \"Name\" TEXT, "
              + eachSum("%s REAL")
              + ", longest_wait INTEGER, PRIMARY KEY (ended, \"User\", \"Group\", \"Name\"))"
              + " WITHOUT ROWID");

  private static final String ADD =
      "INSERT INTO totals VALUES (?, ?, ?, ?, "
          + eachSum("?")
          + ", ?) ON CONFLICT DO UPDATE SET "
          + eachSum("%1$s = %1$s + excluded.%1$s")
          + ", longest_wait = max(longest_wait, excluded.longest_wait)";

  private final Path history;
  private final Database database;

  public StoredTotals(Path state) {
    history = state.resolve(StateDirectory.HISTORY);
    database = new Database(state.resolve(StateDirectory.TOTALS + "/totals.db"), VERSION, SCHEMA);
  }

  private static String eachSum(String form) {
    return Stream.of(UsageTotals.values())
        .map(sum -> form.formatted(sum.attribute()))
        .collect(Collectors.joining(", "));
  }

  /** Adds the records that have been written since the last call. */
  public void catchUp() throws IOException {
    for (long number : HistoryFiles.numbersIn(history)) {
      Path path = history.resolve(Long.toString(number));
      try (FileChannel file = FileChannel.open(path)) {
        database.transact(transaction -> catchUp(transaction, path, file));
      } catch (NoSuchFileException rotatedAway) {
        LOG.debug("{} has gone", path);
      }
    }
  }

  private static long catchUp(Database.Transaction transaction, Path path, FileChannel file)
      throws SQLException, IOException {
    long end = HistoryReader.endOfLastLine(path);
    // Numbers begin again if the files are deleted, so a file is known by its first record too.
    BufferedReader head = lines(file, 0, end);
    head.readLine();
    String name = path.getFileName() + ":" + String.valueOf(head.readLine()).hashCode();
    List<Long> counted =
        transaction.query("SELECT bytes FROM counted WHERE file = ?", row -> row.getLong(1), name);
    long start = counted.isEmpty() ? 0 : counted.get(0);
    if (start < end) {
      // Or a power cut could leave the file shorter than the place that is kept.
      file.force(false);
      BufferedReader records = lines(file, start, end);
      for (String line = records.readLine(); line != null; line = records.readLine()) {
        if (!HistoryFiles.HEADER.equals(line + "\n")) {
          add(transaction, line, path);
        }
      }
      transaction.update("INSERT OR REPLACE INTO counted VALUES (?, ?)", name, end);
    }
    return end;
  }

  private static BufferedReader lines(FileChannel file, long start, long end) throws IOException {
    BoundedInputStream part =
        BoundedInputStream.builder()
            .setInputStream(Channels.newInputStream(file.position(start)))
            .setMaxCount(end - start)
            .get();
    return new BufferedReader(new InputStreamReader(part, UTF_8));
  }

  private static void add(Database.Transaction transaction, String line, Path path)
      throws SQLException {
    ClassAd job;
    try {
      job = ClassAd.parse(line);
    } catch (SyntaxException e) {
      LOG.warn("a damaged line of {} is left out of reports", path);
      return;
    }
    List<Object> values = new ArrayList<>();
    values.add((long) UsageTotals.number(job, "CompletionDate"));
    for (Grouping key : Grouping.values()) {
      String text = key.of(job);
      values.add(text.substring(0, Math.min(text.length(), LONGEST_NAME)));
    }
    for (UsageTotals sum : UsageTotals.values()) {
      values.add(sum.of(job));
    }
    values.add((long) UsageTotals.number(job, "WaitTime"));
    transaction.update(ADD, values.toArray());
  }

  /** An ad for each user, group or name, of the jobs that ended from one moment until another. */
  public List<ClassAd> report(Grouping key, long since, long until) throws IOException {
    catchUp();
    String query =
        "SELECT \"%s\", %s, max(longest_wait) FROM totals WHERE ended >= ? AND ended < ?"
                .formatted(key.attribute(), eachSum("total(%s)"))
            + " GROUP BY 1 ORDER BY 1";
    return database.transact(
        transaction -> transaction.query(query, row -> ad(key, row), since, until));
  }

  private static ClassAd ad(Grouping key, ResultSet row) throws SQLException {
    int column = 1;
    ClassAd.Builder ad = ClassAd.builder().put(key.attribute(), row.getString(column++));
    for (UsageTotals sum : UsageTotals.values()) {
      if (sum.isCount()) {
        ad.put(sum.attribute(), row.getLong(column++));
      } else {
        ad.put(sum.attribute(), row.getDouble(column++));
      }
    }
    return ad.put(UsageTotals.LONGEST_WAIT, row.getLong(column)).build();
  }

  @Override
  public void close() throws IOException {
    database.close();
  }
}
