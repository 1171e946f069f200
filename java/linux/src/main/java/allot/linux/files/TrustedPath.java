package allot.linux.files;

import allot.linux.sys.Errno;
import allot.linux.sys.Native;
import allot.linux.sys.Stat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;

/** Follows a path step by step, and refuses any step that another user could redirect. */
final class TrustedPath {
  private static final int MAX_LINKS = 40;
  private static final int STICKY = 01000;

  private TrustedPath() {}

  /**
   * Makes what is missing of the directory, and returns its path without links.
   *
   * @param mayBeSticky whether others may add entries of their own to it, as in /tmp
   */
  static String make(Path directory, int mode, boolean mayBeSticky) throws IOException {
    Deque<Path> steps = new ArrayDeque<>();
    directory.toAbsolutePath().forEach(steps::add);
    Path root = Path.of("/");
    Path here = root;
    int links = 0;
    while (!steps.isEmpty()) {
      Path next = here.resolve(steps.pop()).normalize();
      Stat stat = examineOrMake(next.toString(), mode);
      if (stat.uid() != 0 && stat.uid() != Native.uid()) {
        throw unsafe(directory, next + " belongs to uid " + Integer.toUnsignedString(stat.uid()));
      }
      if (stat.isLink()) {
        if (++links > MAX_LINKS) {
          throw new Errno(Errno.ELOOP, "use", directory);
        }
        Path target = Files.readSymbolicLink(next);
        for (int i = target.getNameCount() - 1; i >= 0; i--) {
          steps.push(target.getName(i));
        }
        here = target.isAbsolute() ? root : here;
      } else if (!stat.isDirectory()) {
        throw new Errno(Errno.ENOTDIR, "use", next);
      } else if (othersMayWrite(stat)
          && ((steps.isEmpty() && !mayBeSticky) || (stat.mode() & STICKY) == 0)) {
        throw unsafe(directory, "other users can write " + next + " (chmod go-w would stop that)");
      } else {
        here = next;
      }
    }
    if (examineOrMake(here.toString(), mode).uid() != Native.uid()) {
      throw unsafe(directory, "it belongs to root");
    }
    return here.toString();
  }

  private static Stat examineOrMake(String path, int mode) throws IOException {
    Stat stat = Stat.of(path);
    if (stat == null) {
      int result = Native.mkdir(Native.CWD, Native.bytes(path), mode);
      if (result != Errno.EEXIST) {
        Errno.check(result, "make the directory", path);
        SmallFiles.chmod(path, mode);
      }
      stat = Stat.of(path);
    }
    if (stat == null) {
      throw new Errno(Errno.ENOENT, "use", path);
    }
    return stat;
  }

  /** A group with its owner's number is taken to be that user's own, as under umask 002. */
  private static boolean othersMayWrite(Stat stat) {
    return (stat.mode() & 0002) != 0 || ((stat.mode() & 0020) != 0 && stat.gid() != stat.uid());
  }

  private static IOException unsafe(Path directory, String cause) {
    return new IOException(
        "cannot use "
            + directory
            + ": "
            + cause
            + "; choose a directory of your own that no other user can change");
  }
}
