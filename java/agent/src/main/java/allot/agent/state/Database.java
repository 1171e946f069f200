package allot.agent.state;

import allot.linux.process.Installation;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;

/**
 * One SQLite file, in a directory that only the agent can enter. It is opened at its first use,
 * which spares an agent that never needs it the library's time and memory.
 */
public final class Database implements Closeable {
  /** The statements of one transaction. */
  public interface Work<T> {
    T run(Transaction transaction) throws SQLException, IOException;
  }

  /** Makes a value of the current row. */
  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException, IOException;
  }

  private final Path file;
  private final int version;
  private final List<String> schema;
  private @Nullable Transaction open;

  /** A new file gets this schema and version. One of a later version is refused. */
  public Database(Path file, int version, List<String> schema) {
    this.file = file;
    this.version = version;
    this.schema = schema;
  }

  public boolean exists() {
    return Files.exists(file);
  }

  /** Does all of the work or none. Once it returns, what it wrote survives a power cut. */
  public synchronized <T> T transact(Work<T> work) throws IOException {
    try {
      Transaction transaction = open != null && exists() ? open : connect();
      T result = work.run(transaction);
      transaction.connection.commit();
      return result;
    } catch (SQLException e) {
      close(); // which rolls back, whatever state the error has left
      IOException failure = new IOException("cannot use " + file + ": " + e.getMessage(), e);
      int code = e.getErrorCode() & 0xff;
      boolean full =
          code == SQLiteErrorCode.SQLITE_FULL.code
              || Files.getFileStore(file.resolveSibling("..")).getUsableSpace() == 0;
      if (code == SQLiteErrorCode.SQLITE_CORRUPT.code
          || code == SQLiteErrorCode.SQLITE_NOTADB.code) {
        throw new IOException(
            file
                + " is damaged; restore its directory, or move that away to go on without what it holds",
            e);
      }
      throw full ? new DiskFullException(new IOException("the disk is full at " + file)) : failure;
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
  }

  private Transaction connect() throws SQLException, IOException {
    close();
    StateDirectory.makePrivate(file.resolveSibling(""));
    System.setProperty("org.sqlite.lib.path", Installation.libraries().toString());
    SQLiteConfig config = new SQLiteConfig();
    // With one user the log needs no shared memory, and so works on NFS too.
    config.setLockingMode(SQLiteConfig.LockingMode.EXCLUSIVE);
    config.setTempStore(SQLiteConfig.TempStore.MEMORY);
    config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
    config.setGetGeneratedKeys(false);
    Transaction transaction =
        new Transaction(config.createConnection("jdbc:sqlite:" + file.toUri()));
    open = transaction;
    try (Statement statement = transaction.connection.createStatement()) {
      int found = transaction.query("PRAGMA user_version", row -> row.getInt(1)).get(0);
      if (found > version) {
        throw new IOException(
            "%s has version %s, and this allot reads only up to %s; use the allot that wrote it"
                .formatted(file, found, version));
      }
      statement.executeQuery("PRAGMA journal_mode = WAL").close();
      transaction.connection.setAutoCommit(false);
      if (found == 0) {
        for (String definition : schema) {
          statement.execute(definition);
        }
        statement.execute("PRAGMA user_version = " + version);
        transaction.connection.commit();
        syncDirectory(file.resolveSibling(".."));
      }
    }
    return transaction;
  }

  /** SQLite syncs the directory of its file, but not the one that holds that. */
  private static void syncDirectory(Path directory) throws IOException {
    try (FileChannel channel = FileChannel.open(directory)) {
      channel.force(true);
    }
  }

  @Override
  public synchronized void close() throws IOException {
    Transaction transaction = open;
    open = null;
    try {
      if (transaction != null) {
        transaction.connection.close();
      }
    } catch (SQLException e) {
      throw new IOException("cannot close " + file + ": " + e.getMessage(), e);
    }
  }

  /** Runs statements, in which each ? stands for the next value. */
  public static final class Transaction {
    private final Connection connection;
    private final Map<String, PreparedStatement> prepared = new HashMap<>();

    private Transaction(Connection connection) {
      this.connection = connection;
    }

    public void update(String sql, @Nullable Object... values) throws SQLException {
      bind(sql, values).executeUpdate();
    }

    public <T> List<T> query(String sql, RowReader<T> reader, @Nullable Object... values)
        throws SQLException, IOException {
      List<T> found = new ArrayList<>();
      try (ResultSet rows = bind(sql, values).executeQuery()) {
        while (rows.next()) {
          found.add(reader.read(rows));
        }
      }
      return found;
    }

    private PreparedStatement bind(String sql, @Nullable Object... values) throws SQLException {
      PreparedStatement statement = prepared.get(sql);
      if (statement == null) {
        statement = connection.prepareStatement(sql);
        prepared.put(sql, statement);
      }
      for (int i = 0; i < values.length; i++) {
        statement.setObject(i + 1, values[i]);
      }
      return statement;
    }
  }
}
