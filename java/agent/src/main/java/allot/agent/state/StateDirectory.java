package allot.agent.state;

import allot.linux.files.Directories;
import allot.linux.files.SmallFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Takes a directory for an agent's state, with care for whatever else someone keeps in it. */
public final class StateDirectory {
  static final String COUNTER = "last-job";
  public static final String QUEUE = "queue";
  static final String RECORDS = "records";
  static final String HISTORY = "history";
  static final String TOTALS = "totals";
  static final String RECORD_COPIES = "record-copies";
  static final String SPARE_RECORDS = "spare-records";
  static final String SPARE_JOBS = "spare-jobs";
  static final String EXITS = "exits";
  static final String LINGERING = "lingering";
  static final String JOBS = "jobs";
  static final String MACHINE_FEATURES = "machinefeatures";
  static final String CALENDAR = "calendar";
  static final String ACCOUNTS = "accounts";
  static final String POOL_CAPS = "pool-caps";
  public static final String LOADED = "loaded";
  static final String CARDS = "cards";
  static final String OFFLINE = "offline";
  static final String RECENT_USE = "recent-use";
  static final String SETTINGS = "settings";
  static final String POOL_IDENTITY = "pool-identity";

  private static final Set<String> OURS =
      Set.of(
          COUNTER,
          HISTORY,
          TOTALS,
          QUEUE,
          RECORDS,
          RECORD_COPIES,
          JOBS,
          SPARE_RECORDS,
          SPARE_JOBS,
          EXITS,
          LINGERING,
          MACHINE_FEATURES,
          SETTINGS,
          CALENDAR,
          CARDS,
          OFFLINE,
          ACCOUNTS,
          POOL_CAPS,
          LOADED,
          RECENT_USE,
          POOL_IDENTITY,
          "execute",
          "lock");

  private StateDirectory() {}

  /** For the parts that hold jobs' arguments, and that only the agent may read. */
  static void makePrivate(Path directory) throws IOException {
    if (!Files.isDirectory(directory)) {
      SmallFiles.mkdir(directory.toString());
    }
    restrict(directory);
  }

  /** Does nothing if there is no such directory. */
  static void restrict(Path directory) throws IOException {
    if (Files.isDirectory(directory)) {
      Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwx------"));
    }
  }

  /** Claims a directory that was deleted under its agent, so that new jobs can be recorded. */
  public static Closeable recreate(Path state, boolean forOtherUsers) throws IOException {
    Closeable lock = claim(state, forOtherUsers, true);
    makePrivate(state.resolve(RECORDS));
    makePrivate(state.resolve(RECORD_COPIES));
    for (String name : List.of(JOBS, MACHINE_FEATURES)) {
      SmallFiles.mkdir(state.resolve(name).toString());
    }
    return lock;
  }

  /**
   * Locks the directory until the result is closed.
   *
   * @param forOtherUsers whether their jobs must be able to read their ads in it
   * @param knownToBeOurs whether allot chose it, so that only a cleaner of /tmp can have taken the
   *     counter
   */
  public static Closeable claim(Path state, boolean forOtherUsers, boolean knownToBeOurs)
      throws IOException {
    // The counter is made first, so it shows whose the rest is. The agent clears those away.
    Path counter = state.resolve(COUNTER);
    boolean used = knownToBeOurs || Files.exists(counter);
    for (String name :
        used ? List.<String>of() : List.of(RECORDS, HISTORY, JOBS, MACHINE_FEATURES)) {
      if (Files.exists(state.resolve(name), LinkOption.NOFOLLOW_LINKS)) {
        throw new IOException(
            "%s is in the way: an agent keeps its own %s there, and there is no %s"
                    .formatted(state.resolve(name), name, COUNTER)
                + " to show that one made it; give --state a directory of its own");
      }
    }
    Closeable lock = Directories.claim(state, forOtherUsers);
    try (Stream<Path> entries = Files.list(state)) {
      if (forOtherUsers && entries.allMatch(path -> OURS.contains(path.getFileName().toString()))) {
        Files.setPosixFilePermissions(state, PosixFilePermissions.fromString("rwxr-xr-x"));
      }
      if (!Files.exists(counter)) {
        SmallFiles.write(counter.toString(), new byte[0]);
      }
      return lock;
    } catch (IOException e) {
      lock.close();
      throw e;
    }
  }
}
