package allot.linux.cgroup;

import allot.core.config.Words;
import allot.linux.files.SmallFiles;
import allot.linux.files.TreeWalk;
import allot.linux.sys.Descriptor;
import allot.linux.sys.DirectoryReader;
import allot.linux.sys.Errno;
import allot.linux.sys.KernelText;
import allot.linux.sys.Native;
import allot.linux.sys.Stat;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One cgroup's directory. This class is the only one that opens anything in cgroupfs. */
public final class Cgroup {
  private static final String PROCS = "cgroup.procs";
  private static final int STICKY = 01000;

  private final String directory;

  Cgroup(String directory) {
    this.directory = directory;
  }

  /** A cgroup below this one, by a relative path that cannot lead anywhere else. */
  public Cgroup child(String relative) {
    String path = "/" + relative + "/";
    if (path.contains("//") || path.contains("/./") || path.contains("/../")) {
      throw new IllegalArgumentException("not a cgroup below " + directory + ": " + relative);
    }
    return new Cgroup(directory + "/" + relative);
  }

  public Cgroup parent() {
    return new Cgroup(directory.substring(0, directory.lastIndexOf('/')));
  }

  public String name() {
    return directory.substring(directory.lastIndexOf('/') + 1);
  }

  /** Whether the other is this cgroup or one below it. */
  public boolean contains(Cgroup other) {
    return other.directory.startsWith(directory)
        && (other.directory.length() == directory.length()
            || other.directory.charAt(directory.length()) == '/');
  }

  /** The path from here to a cgroup that this one contains; empty for itself. */
  public String relativize(Cgroup below) {
    return below.equals(this) ? "" : below.directory.substring(directory.length() + 1);
  }

  public boolean exists() throws IOException {
    return has(PROCS);
  }

  public boolean has(String file) throws IOException {
    return Stat.of(directory + "/" + file) != null;
  }

  /** The real root, not a namespace's: only it may hold processes and hand controllers down too. */
  boolean isHierarchyRoot() throws IOException {
    return !has("cgroup.type");
  }

  /** Returns false if it was there already. */
  public boolean make() throws IOException {
    return SmallFiles.mkdir(directory);
  }

  /** Notes, in the sticky bit, that allot made this directory: a later agent can then remove it. */
  void markAsOurs() throws IOException {
    Errno.check(Native.chmod(Native.bytes(directory), STICKY | 0755), "mark", directory);
  }

  boolean isMarkedAsOurs() throws IOException {
    Stat stat = Stat.of(directory);
    return stat != null && (stat.mode() & STICKY) != 0;
  }

  /** Removes it unless it holds processes or cgroups, and returns whether it is gone. */
  public boolean remove() throws IOException {
    int result = Native.unlink(Native.CWD, Native.bytes(directory), true);
    return result != Errno.EBUSY
        && (Errno.isGone(result) || Errno.check(result, "remove", directory) == 0);
  }

  /** Removes what it can from the leaves up, and returns whether this cgroup is gone. */
  public boolean removeTree() throws IOException {
    new TreeWalk(directory) {
      @Override
      protected void leave(int parent, byte[] name) {
        Native.unlink(parent, name, true); // what stays keeps the top, which reports it
      }
    }.run();
    return remove();
  }

  /** Null if the file or the cgroup is missing. */
  public @Nullable String read(String file) throws IOException {
    return KernelText.read(directory + "/" + file);
  }

  /** A file of one line, without its line break; empty if it is missing. */
  public String readLine(String file) throws IOException {
    String text = read(file);
    return text == null ? "" : text.trim();
  }

  /** The same, but also empty if it cannot be read. */
  String readOrEmpty(String file) {
    try {
      return readLine(file);
    } catch (IOException unreadable) {
      return "";
    }
  }

  public void write(String file, String value) throws IOException {
    if (!writeIfPresent(file, value)) {
      throw writeFailure(Errno.ENOENT, file, value);
    }
  }

  /** Returns false if the file or the cgroup is missing. */
  public boolean writeIfPresent(String file, String value) throws IOException {
    int result = attemptWrite(file, value);
    if (result < 0 && result != Errno.ENOENT && result != Errno.ENODEV) {
      throw writeFailure(result, file, value);
    }
    return result >= 0;
  }

  /** Returns a negative errno if it fails. */
  public int attemptWrite(String file, String value) {
    byte[] path = Native.bytes(directory + "/" + file);
    return Native.writeFile(Native.CWD, path, 0, 0, Native.bytes(value));
  }

  private Errno writeFailure(int code, String file, String value) {
    return new Errno(code, "write \"" + value + "\" to", directory + "/" + file);
  }

  /** The controllers in {@code cgroup.controllers} or {@code cgroup.subtree_control}. */
  List<String> readWords(String file) throws IOException {
    return Words.split(readLine(file));
  }

  /** Moves a process here. One that has ended is no error. */
  public void adopt(int pid) throws IOException {
    String number = Integer.toString(pid);
    int result = attemptWrite(PROCS, number);
    if (result < 0 && result != Errno.ESRCH) {
      throw writeFailure(result, PROCS, number);
    }
  }

  /** Whether we may move processes between the cgroups below this one. */
  public boolean mayMoveWithin() {
    return mayWrite(PROCS);
  }

  public boolean mayWrite(String file) {
    return Native.checkWritable(Native.bytes(directory + "/" + file)) == 0;
  }

  /** The processes directly in it. One outside our pid namespace shows as 0. */
  public int[] processes() throws IOException {
    return KernelText.numbers(KernelText.readList(directory + "/" + PROCS));
  }

  /** The processes in it and below it, in whatever cgroups a job has made. */
  public List<Integer> allProcesses() throws IOException {
    List<Integer> pids = new ArrayList<>();
    byte[] procs = Native.bytes(PROCS);
    new TreeWalk(directory) {
      @Override
      protected void arrive(Descriptor cgroup, Stat stat) throws IOException {
        try {
          for (int pid : KernelText.numbers(KernelText.readList(cgroup.fd(), procs, top))) {
            pids.add(pid);
          }
        } catch (Errno e) {
          // A threaded cgroup's processes are listed in the domain above it.
          if (e.code() != Errno.EOPNOTSUPP) {
            throw e;
          }
        }
      }
    }.run();
    return pids;
  }

  /** How many cgroups lie below it at any depth, which costs far less than a walk. */
  public long descendants() throws IOException {
    return KernelText.number(read("cgroup.stat"), "nr_descendants");
  }

  /** The names of the cgroups directly below it, sorted. */
  public List<String> children() throws IOException {
    List<String> names = new ArrayList<>();
    try (Descriptor open = openDirectory()) {
      if (open != null) {
        for (DirectoryReader entry = new DirectoryReader(open.fd(), directory); entry.next(); ) {
          if (entry.isDirectory()) {
            names.add(new String(entry.name(), StandardCharsets.UTF_8));
          }
        }
      }
    }
    Collections.sort(names);
    return names;
  }

  /** Whether any process lives in it or below it. */
  public boolean isPopulated() throws IOException {
    return KernelText.number(read("cgroup.events"), "populated") != 0;
  }

  /** Returns once it is empty, its state has changed or the time is up. */
  public void awaitEmpty(int timeoutMillis) throws IOException {
    String path = directory + "/cgroup.events";
    try (Descriptor events = openIfPresent(path, 0)) {
      if (events != null
          && KernelText.number(KernelText.readRest(events, path), "populated") != 0) {
        Errno.check(Native.poll(events.fd(), Native.CHANGED, timeoutMillis), "wait on", path);
      }
    }
  }

  /** False also if we may not ask, which takes root. */
  public boolean hasDeviceFilter() throws IOException {
    try (Descriptor open = openDirectory()) {
      return open != null && Native.listDeviceFilters(open.fd(), false, new int[1]) > 0;
    }
  }

  /** Null if the file or the cgroup is missing. */
  public @Nullable Descriptor open(String file) throws IOException {
    return openIfPresent(directory + "/" + file, 0);
  }

  /** Null if it is missing. */
  public @Nullable Descriptor openDirectory() throws IOException {
    return openIfPresent(directory, Native.DIRECTORY);
  }

  /** Locks it until the result is closed; null if another process has it locked. */
  @Nullable Descriptor tryLock() throws IOException {
    // Anyone can open, and so lock, the directory. Nobody else can open cgroup.kill, but it is
    // new in Linux 5.14, and does not come with a delegated directory.

    Descriptor lock =
        mayWrite("cgroup.kill")
            ? Descriptor.open(directory + "/cgroup.kill", Native.WRITE)
            : Descriptor.open(directory, Native.DIRECTORY);
    if (lock.tryLock()) {
      return lock;
    }
    lock.close();
    return null;
  }

  private static @Nullable Descriptor openIfPresent(String path, int flags) throws IOException {
    return Descriptor.ofPresent(Native.open(Native.CWD, Native.bytes(path), flags, 0), path);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Cgroup that && directory.equals(that.directory);
  }

  @Override
  public int hashCode() {
    return directory.hashCode();
  }

  /** The absolute directory. */
  @Override
  public String toString() {
    return directory;
  }
}
