package allot.agent.state;

import allot.core.lifecycle.Exit;
import allot.linux.files.Directories;
import allot.linux.files.SmallFiles;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Where a wrapper leaves its job's exit status if no agent takes it: an empty file whose name says
 * it all, so that the agent opens nothing of a user's.
 */
public final class ExitFiles {
  /** The version of the format, the job, its token and the status. */
  private static final Pattern NAME =
      Pattern.compile("1\\.([0-9]{1,18})\\.(.*)\\.(exit|signal)\\.([0-9]{1,3})");

  /** Anyone may add a file, but not list them or touch another's. */
  private static final int DROP_BOX = 01733;

  private static final int MOST_LISTED = 50_000;

  /** A job's status, and when its wrapper left it. */
  public record Status(Exit exit, long dateMillis) {}

  private final Path directory;

  public ExitFiles(Path state, boolean forOtherUsers) throws IOException {
    directory = state.resolve(StateDirectory.EXITS);
    SmallFiles.mkdir(directory.toString());
    Files.setAttribute(directory, "unix:mode", forOtherUsers ? DROP_BOX : 0700);
  }

  public Path directory() {
    return directory;
  }

  /** What the wrappers of these jobs have left, by the jobs' numbers. */
  public Map<Long, Status> read(List<JobRecord> records) throws IOException {
    Map<Long, JobRecord.Requester> requesters = new HashMap<>();
    records.forEach(record -> requesters.put(record.job().number(), record.requester()));
    Map<Long, Status> found = new HashMap<>();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(directory)) {
      for (Path file : files) {
        Matcher name = NAME.matcher(file.getFileName().toString());
        JobRecord.Requester requester = name.matches() ? requesters.get(jobIn(name)) : null;
        if (requester != null && requester.token().equals(name.group(2))) {
          Exit exit = exitIn(name);
          dateIfOwnedBy(file, requester.uid())
              .ifPresent(date -> found.put(jobIn(name), new Status(exit, date)));
        }
      }
    }
    return found;
  }

  /** What the wrapper of one attempt has left. */
  public Optional<Exit> find(long job, String token, int uid) throws IOException {
    try (DirectoryStream<Path> files =
        Files.newDirectoryStream(directory, "1." + job + "." + token + ".*")) {
      for (Path file : files) {
        Matcher name = NAME.matcher(file.getFileName().toString());
        if (name.matches() && dateIfOwnedBy(file, uid).isPresent()) {
          return Optional.of(exitIn(name));
        }
      }
    }
    return Optional.empty();
  }

  private static Exit exitIn(Matcher name) {
    return new Exit(name.group(3).equals("signal"), Long.parseLong(name.group(4)));
  }

  private static OptionalLong dateIfOwnedBy(Path file, int uid) {
    try {
      return Files.getAttribute(file, "unix:uid", LinkOption.NOFOLLOW_LINKS).equals(uid)
          ? OptionalLong.of(Files.getLastModifiedTime(file, LinkOption.NOFOLLOW_LINKS).toMillis())
          : OptionalLong.empty();
    } catch (IOException removed) {
      return OptionalLong.empty();
    }
  }

  /** What is there now, up to a limit. */
  public List<Path> list() throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.limit(MOST_LISTED).toList();
    }
  }

  /**
   * Removes those that are not about one of these jobs. The list must be the older of the two, or a
   * job that began in between would lose its status.
   */
  public static void removeAllBut(List<Path> files, Set<Long> jobs) throws IOException {
    for (Path file : files) {
      Matcher name = NAME.matcher(file.getFileName().toString());
      if (!name.matches() || !jobs.contains(jobIn(name))) {
        Directories.removeTree(file);
      }
    }
  }

  private static long jobIn(Matcher name) {
    return Long.parseLong(name.group(1));
  }
}
