package allot.agent.state;

import allot.linux.files.Directories;
import allot.linux.files.PersonalDirectories;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses a personal agent's state directory, and moves there what was kept beside its socket. */
public final class PersonalState {
  private static final Logger LOG = LoggerFactory.getLogger(PersonalState.class);

  /** Running jobs have been told these paths, and none of it is needed after a reboot. */
  private static final Set<String> STAYING =
      Set.of(
          StateDirectory.JOBS,
          StateDirectory.MACHINE_FEATURES,
          StateDirectory.LOADED,
          "execute",
          "lock");

  private PersonalState() {}

  /** The lasting directory, or the runtime one if that cannot be used. */
  public static Path choose(PersonalDirectories directories) throws IOException {
    Path runtime = directories.runtime();
    if (directories.lasting().isEmpty()) {
      return runtime;
    }
    Path lasting = directories.lasting().get();
    Closeable lock = Directories.claim(runtime, false);
    try {
      if (!directories.isLinked() && !tryToPrepare(directories, lasting)) {
        return runtime;
      }
      directories.link();
      return lasting;
    } finally {
      lock.close();
    }
  }

  private static boolean tryToPrepare(PersonalDirectories directories, Path lasting) {
    Path runtime = directories.runtime();
    try {
      Directories.claim(lasting, false).close();
      if (Files.exists(runtime.resolve(StateDirectory.COUNTER))) {
        if (Files.notExists(lasting.resolve(StateDirectory.COUNTER))) {
          move(directories, lasting);
        } else if (PersonalDirectories.hasWork(runtime)) {
          throw new IOException(
              "it has another state, which will be used once these jobs are over");
        }
      }
      // SQLite syncs the directory that holds its files, but none above that.
      for (Path up = lasting.getParent(); up != null && Files.isWritable(up); up = up.getParent()) {
        PersonalDirectories.sync(up);
      }
      return true;
    } catch (IOException e) {
      LOG.warn("cannot move the state from {} to {}: {}", runtime, lasting, e.getMessage());
      return directories.isLinked();
    }
  }

  /** The copy appears whole or not at all, and the original goes only after that. */
  private static void move(PersonalDirectories directories, Path lasting) throws IOException {
    Path runtime = directories.runtime();
    List<Path> entries;
    try (Stream<Path> listing = Files.list(runtime)) {
      entries = listing.filter(path -> !STAYING.contains(path.getFileName().toString())).toList();
    }
    Path unfinished = Path.of(lasting + ".new");
    Directories.removeTree(unfinished);
    Directories.claim(unfinished, false).close();
    for (Path entry : entries) {
      copy(entry, unfinished);
    }
    PersonalDirectories.sync(unfinished);
    Directories.removeTree(lasting);
    Files.move(unfinished, lasting, StandardCopyOption.ATOMIC_MOVE);
    PersonalDirectories.sync(Objects.requireNonNull(lasting.getParent()));
    directories.link();

    Path exits = runtime.resolve(StateDirectory.EXITS);
    for (Path entry : entries) {
      if (!entry.equals(exits)) {
        Directories.removeTree(entry);
      }
    }
    if (Files.isDirectory(exits, LinkOption.NOFOLLOW_LINKS)) {
      // The wrappers of running jobs know only the old path, and may have used it meanwhile.
      Path late = Files.move(exits, runtime.resolve("late-exits"));
      Files.createSymbolicLink(exits, lasting.resolve(StateDirectory.EXITS));
      try (Stream<Path> files = Files.list(late)) {
        for (Path file : files.toList()) {
          copy(file, exits);
        }
      }
      Directories.removeTree(late);
    }
  }

  private static void copy(Path tree, Path into) throws IOException {
    try (Stream<Path> paths = Files.walk(tree)) {
      for (Path path : paths.filter(path -> !Files.isSymbolicLink(path)).toList()) {
        Path copy = into.resolve(Objects.requireNonNull(tree.getParent()).relativize(path));
        Files.copy(
            path, copy, StandardCopyOption.COPY_ATTRIBUTES, StandardCopyOption.REPLACE_EXISTING);
        PersonalDirectories.sync(copy);
      }
    }
  }
}
