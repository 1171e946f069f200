package allot.linux.sys;

import java.io.File;
import java.nio.charset.StandardCharsets;

/**
 * The system calls that Java lacks, from {@code native/jni}. Each returns its result or minus
 * errno, and every descriptor is close-on-exec. For this module's use only.
 */
public final class Native {
  /** In place of a directory's descriptor: the path is absolute, or relative to ours. */
  public static final int CWD = -100;

  public static final int WRITE = 1;
  public static final int CREATE = 2;
  public static final int TRUNCATE = 4;
  public static final int DIRECTORY = 8;
  public static final int NO_FOLLOW = 16;
  public static final int PATH_ONLY = 32;

  /** Events, for both {@link #poll} and epoll. */
  public static final int READABLE = 1;

  public static final int CHANGED = 2;
  public static final int WRITABLE = 4;

  /** The most bytes that one read or write moves. */
  public static final int CHUNK = 32_768;

  /** A CPU mask's length, for the 8192 CPUs that Linux can be built for. */
  public static final int MASK_WORDS = 128;

  static {
    String directory = System.getProperty("allot.native");
    String home = System.getProperty("allot.home");
    if (directory == null && home == null) {
      throw new IllegalStateException(
          "cannot find liballot.so: start allot through bin/allot, or set -Dallot.native=DIR");
    }
    System.load(
        new File(directory != null ? directory : home + "/lib", "liballot.so").getAbsolutePath());
  }

  private Native() {}

  /** A path or a value as the natives take it. */
  public static byte[] bytes(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  public static native int open(int directory, byte[] name, int flags, int mode);

  public static native void close(int fd);

  public static native int read(int fd, byte[] bytes, int offset, int length);

  public static native int write(int fd, byte[] bytes, int offset, int length);

  /** Opens, reads once and closes. */
  public static native int readFile(int directory, byte[] name, byte[] bytes);

  /** Opens, writes everything and closes. */
  public static native int writeFile(int directory, byte[] name, int flags, int mode, byte[] bytes);

  /** Makes the file, or writes over it in place. It must be a plain file with no other name. */
  public static native int overwriteFile(int directory, byte[] name, int mode, byte[] bytes);

  public static native int rename(byte[] from, byte[] to);

  /** The next {@code linux_dirent64} records. */
  public static native int readDirectory(int fd, byte[] bytes);

  public static native int mkdir(int directory, byte[] name, int mode);

  public static native int unlink(int directory, byte[] name, boolean isDirectory);

  public static native int chmod(byte[] path, int mode);

  public static native int chown(int fd, int uid, int gid);

  public static native int checkWritable(byte[] path);

  /** Fills in the fields of {@link Stat}, in order. An empty name means the descriptor itself. */
  static native int stat(int directory, byte[] name, boolean follow, long[] fields);

  /** An {@code flock}, without waiting. */
  public static native int tryLock(int fd, boolean shared);

  public static native long getProject(int directory);

  /** Whatever is made in the directory afterwards inherits the project. */
  public static native int setProject(int directory, int project);

  /** 1 if the descriptor's file system refuses writes beyond a project's quota. */
  public static native int enforcesProjectQuotas(int fd);

  /** Fills in the inodes in use, the hard and soft limits in KiB, and those on inodes. */
  public static native int getQuota(int fd, int project, long[] fields);

  /** Sets the hard limit on space; 0 is none. */
  public static native int setQuota(int fd, int project, long kib);

  /** Loads a BPF program for cgroups' devices, under a name of at most 15 bytes. */
  public static native int loadDeviceFilter(byte[] code, byte[] name);

  public static native int attachDeviceFilter(int cgroup, int program, int flags);

  public static native int detachDeviceFilter(int cgroup, int program);

  /** Fills in the programs' ids, and returns their number, which may be more than fit. */
  public static native int listDeviceFilters(int cgroup, boolean inherited, int[] ids);

  public static native int openProgram(int id);

  /** Fills in an open BPF program's name, and returns its id. */
  public static native int describeProgram(int program, byte[] name);

  /** 1 if the shell pattern matches the path or a directory above it. */
  public static native int matchGlob(byte[] glob, byte[] path);

  static native String describeError(int number);

  /** A non-blocking Unix stream socket. */
  public static native int socket();

  /** The file appears with the mode, unless a seccomp filter forbids {@code unshare}. */
  public static native int bind(int fd, byte[] path, int mode);

  public static native int connect(int fd, byte[] path);

  public static native int listen(int fd, int backlog);

  /** Also stores the peer's pid and uid. */
  public static native int accept(int listener, int[] credentials);

  /**
   * Without waiting. A path that starts with @ is abstract. Passes the descriptor unless it is -1.
   */
  public static native int sendDatagram(byte[] path, byte[] text, int fd);

  /** Makes a socket like those of {@link #socket}. Fails unless it was bound to the path. */
  public static native int inheritSocket(int fd, byte[] path);

  public static native int peerPidfd(int fd);

  /** Stores the peer's gid and then its supplementary groups, and returns how many that is. */
  public static native int peerGroups(int fd, int[] gids);

  /**
   * Executes an open program, and returns its pid. Stores a pidfd for it, and then a blocking
   * socket whose other end is its standard input.
   */
  public static native int spawn(int program, byte[] name, byte[] argument, int[] descriptors);

  /** Waits for a child, and returns its wait status. */
  public static native int reap(int pid);

  public static native int eventfd();

  public static native int epollCreate();

  public static native int epollControl(int epoll, int operation, int fd, int events, long token);

  public static native int epollWait(int epoll, long[] tokens, int timeoutMillis);

  public static native int poll(int fd, int events, int timeoutMillis);

  public static native int pidfdOpen(int pid);

  public static native int pidfdSignal(int pidfd, int signal);

  /** 0 if two processes have one address space. */
  public static native int compareMemory(int pid, int other);

  /** Returns how many of the mask's {@link #MASK_WORDS} words the kernel uses. */
  public static native int getAffinity(int thread, long[] mask);

  public static native int setAffinity(int thread, long[] mask);

  /** Returns how many groups the user has, which may be more than the array holds. */
  public static native int groupList(byte[] user, int gid, int[] groups);

  /** Stores the name, uid and gid as lines. Returns their length, or 0 if there is no entry. */
  public static native int userEntry(byte[] nameOrEmpty, int uid, byte[] lines);

  /** The same, with a group's name and its members. */
  public static native int groupEntry(byte[] nameOrEmpty, int gid, byte[] lines);

  public static native int pid();

  public static native int uid();

  public static native int ticksPerSecond();

  public static native long bootMillis();

  public static native int raiseFileLimit();

  public static native int unblockSignal(int signal);

  public static native int stopIgnoring(int signal);
}
