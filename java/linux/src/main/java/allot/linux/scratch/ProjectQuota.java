package allot.linux.scratch;

import allot.linux.sys.Descriptor;
import allot.linux.sys.Errno;
import allot.linux.sys.Native;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Gives a directory a project of its own with a hard limit, and takes that limit off again. */
final class ProjectQuota {
  /** Far above the small numbers, uids and gids that sites use for their projects. */
  private static final int FIRST_ID = 2_000_000_000;

  private static final int IDS = 1 << 20;

  /** Where a site names its projects, as NAME:ID and ID:PATH. */
  private static final List<Path> SITE_FILES =
      List.of(Path.of("/etc/projid"), Path.of("/etc/projects"));

  private static final int INODES = 0;
  private static final int LIMIT_KIB = 1;
  private static final int FIELDS = 5;

  private ProjectQuota() {}

  /** A file system that only counts projects accepts a limit too, and then ignores it. */
  static void requireEnforced(String directory) throws IOException {
    try (Descriptor open = open(directory)) {
      if (Native.enforcesProjectQuotas(open.fd()) != 1) {
        throw new IOException("the file system of " + directory + " enforces no project quotas");
      }
    }
  }

  /**
   * Takes the lowest id that has no file, no limit and no name. Agents that share a file system
   * need no lock: one keeps an id only if its own directory then proves to be the only file in it.
   */
  static synchronized void impose(String directory, long kib) throws IOException {
    requireEnforced(directory);
    Set<String> named = wordsOfSiteFiles();
    try (Descriptor open = open(directory)) {
      for (int id = FIRST_ID; id < FIRST_ID + IDS; id++) {
        if (!named.contains(Integer.toString(id))
            && Arrays.equals(read(open, id, directory), new long[FIELDS])) {
          Errno.check(Native.setProject(open.fd(), id), "set the project of", directory);
          if (read(open, id, directory)[INODES] == 1) {
            limit(open, id, kib, directory);
            return;
          }
        }
      }
    }
    throw new IOException("no project id from " + FIRST_ID + " on is free for " + directory);
  }

  private static void limit(Descriptor open, int id, long kib, String directory)
      throws IOException {
    Errno.check(Native.setQuota(open.fd(), id, kib), "set the quota of", directory);
    if (read(open, id, directory)[LIMIT_KIB] < kib) {
      throw new IOException(
          "the quota of " + directory + " did not take the value " + kib + " KiB");
    }
  }

  /** Does nothing to a directory that has only inherited its project, or has none. */
  static void lift(String directory, String parent) throws IOException {
    try (Descriptor open = open(directory);
        Descriptor above = Descriptor.open(parent, Native.DIRECTORY)) {
      long id = Native.getProject(open.fd());
      if (id >= FIRST_ID && id < FIRST_ID + IDS && id != Native.getProject(above.fd())) {
        Errno.check(Native.setQuota(open.fd(), (int) id, 0), "clear the quota of", directory);
      }
    }
  }

  private static Descriptor open(String directory) throws Errno {
    return Descriptor.open(directory, Native.DIRECTORY | Native.NO_FOLLOW);
  }

  private static long[] read(Descriptor open, int id, String directory) throws Errno {
    long[] fields = new long[FIELDS];
    int result = Native.getQuota(open.fd(), id, fields);
    // XFS has no entry for a project that is not in use.
    if (result != Errno.ENOENT) {
      Errno.check(result, "read the quota of", directory);
    }
    return fields;
  }

  private static Set<String> wordsOfSiteFiles() throws IOException {
    Set<String> words = new HashSet<>();
    for (Path file : SITE_FILES) {
      if (Files.exists(file)) {
        words.addAll(List.of(Files.readString(file, StandardCharsets.ISO_8859_1).split("[:\\s]+")));
      }
    }
    return words;
  }
}
