package allot.linux.files;

import allot.linux.sys.Descriptor;
import allot.linux.sys.Errno;
import allot.linux.sys.Native;
import allot.linux.sys.Stat;
import java.io.Closeable;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The agent's own directories, and those that it gives to jobs. */
public final class Directories {
  private Directories() {}

  /**
   * Makes the directory if need be, checks that no other user can write it or swap it, and locks it
   * against a second agent until the result is closed. The lock is the file {@code lock} in it.
   */
  public static Closeable claim(Path directory, boolean othersMayRead) throws IOException {
    int mode = othersMayRead ? 0755 : 0700;
    String real = TrustedPath.make(directory, mode, false);
    // A file that only we can open, since anyone who can open something can lock it.
    Descriptor lock =
        Descriptor.open(real + "/lock", Native.WRITE | Native.CREATE | Native.NO_FOLLOW);
    try {
      if (!lock.tryLock()) {
        throw new IOException(
            "another agent is using " + directory + "; stop it, or choose another --state");
      }
      return lock;
    } catch (IOException e) {
      lock.close();
      throw e;
    }
  }

  /**
   * Makes the directory if need be, and checks that no other user can swap it or what we put in it.
   *
   * @return its path without links
   */
  public static Path makeTrusted(Path directory) throws IOException {
    return Path.of(TrustedPath.make(directory, 0755, true));
  }

  /** Makes a directory for one user alone, in a directory that only we can write. */
  public static void makePrivate(Path directory, int uid, int gid) throws IOException {
    String path = directory.toString();
    int result = Native.mkdir(Native.CWD, Native.bytes(path), 0700);
    if (result != Errno.EEXIST) {
      Errno.check(result, "make the directory", path);
    }
    try (Descriptor made =
        Descriptor.open(path, Native.PATH_ONLY | Native.DIRECTORY | Native.NO_FOLLOW)) {
      made.chmod(0700);
      if (made.stat().uid() != uid) {
        Errno.check(Native.chown(made.fd(), uid, gid), "change the owner of", path);
      }
    }
  }

  /**
   * Removes whatever is at the path, at any depth and with any modes. It follows no link and enters
   * no mount.
   *
   * @throws IOException if something stays, after removing all else
   */
  public static void removeTree(Path tree) throws IOException {
    byte[] name = Native.bytes(tree.toString());
    if (Native.unlink(Native.CWD, name, false) == 0) {
      return;
    }
    Removal removal = new Removal(tree.toString());
    removal.run();
    removal.leave(Native.CWD, name);
    if (removal.firstFailure != null) {
      throw removal.firstFailure;
    }
  }

  /** The disk space that a tree takes, with a file of several names counted once. */
  public static long usedBytes(Path tree) throws IOException {
    DiskUsage usage = new DiskUsage(tree.toString());
    usage.run();
    return usage.bytes;
  }

  private static final class Removal extends TreeWalk {
    private final int uid = Native.uid();
    private @Nullable Errno firstFailure;

    Removal(String top) {
      super(top);
    }

    @Override
    protected void arrive(Descriptor directory, Stat stat) throws IOException {
      if (stat.uid() == uid && (stat.mode() & 0700) != 0700) {
        directory.chmod(0700);
      }
    }

    @Override
    protected void file(int directory, byte[] name) {
      note(Native.unlink(directory, name, false), name);
    }

    @Override
    protected void leave(int parent, byte[] name) {
      int result = Native.unlink(parent, name, true);
      note(result == Errno.ENOTDIR ? Native.unlink(parent, name, false) : result, name);
    }

    private void note(int result, byte[] name) {
      if (result < 0 && !Errno.isGone(result) && firstFailure == null) {
        String entry = new String(name, StandardCharsets.UTF_8);
        firstFailure = new Errno(result, "remove", entry.equals(top) ? top : entry + " in " + top);
      }
    }
  }

  private static final class DiskUsage extends TreeWalk {
    private final Set<Long> linkedInodes = new HashSet<>();
    private long bytes;

    DiskUsage(String top) {
      super(top);
    }

    @Override
    protected void arrive(Descriptor directory, Stat stat) {
      bytes += stat.bytes();
    }

    @Override
    protected void file(int directory, byte[] name) throws IOException {
      Stat stat = Stat.of(directory, name, top);
      if (stat != null && (stat.links() <= 1 || linkedInodes.add(stat.inode()))) {
        bytes += stat.bytes();
      }
    }
  }
}
