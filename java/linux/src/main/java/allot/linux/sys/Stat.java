package allot.linux.sys;

import org.jspecify.annotations.Nullable;

/**
 * What {@code statx} says of a file.
 *
 * @param mount 0 before Linux 5.8
 * @param changedAt its ctime, in milliseconds since 1970
 */
public record Stat(
    int mode,
    int uid,
    int gid,
    long links,
    long blocks,
    long inode,
    long device,
    long mount,
    long changedAt) {
  private static final int TYPE = 0170000;

  /** Of the entry itself, even if it is a link; null if there is none. */
  public static @Nullable Stat of(String path) throws Errno {
    return read(Native.CWD, Native.bytes(path), false, path);
  }

  /** Of what a link leads to; null if there is nothing. */
  public static @Nullable Stat ofTarget(String path) throws Errno {
    return read(Native.CWD, Native.bytes(path), true, path);
  }

  /** Of an entry of an open directory; null if there is none. */
  public static @Nullable Stat of(int directory, byte[] name, String shownAs) throws Errno {
    return read(directory, name, false, shownAs);
  }

  public static Stat ofOpen(int fd, String shownAs) throws Errno {
    Stat stat = read(fd, new byte[0], false, shownAs);
    if (stat == null) {
      throw new Errno(Errno.ENOENT, "examine", shownAs);
    }
    return stat;
  }

  private static @Nullable Stat read(int directory, byte[] name, boolean follow, String shownAs)
      throws Errno {
    long[] f = new long[9];
    int result = Native.stat(directory, name, follow, f);
    if (Errno.isGone(result)) {
      return null;
    }
    Errno.check(result, "examine", shownAs);
    return new Stat((int) f[0], (int) f[1], (int) f[2], f[3], f[4], f[5], f[6], f[7], f[8]);
  }

  /** The space that it takes. */
  public long bytes() {
    return 512 * blocks;
  }

  public boolean isDirectory() {
    return (mode & TYPE) == 0040000;
  }

  public boolean isLink() {
    return (mode & TYPE) == 0120000;
  }

  public boolean isSocket() {
    return (mode & TYPE) == 0140000;
  }

  public boolean isSameFile(@Nullable Stat other) {
    return other != null && inode == other.inode && device == other.device;
  }

  /** A Btrfs subvolume has a device number of its own, so the mount's id decides where known. */
  public boolean isOnSameMount(Stat other) {
    return mount != 0 ? mount == other.mount : device == other.device;
  }
}
