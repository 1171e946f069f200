package allot.linux.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.linux.sys.Descriptor;
import allot.linux.sys.DirectoryReader;
import allot.linux.sys.Errno;
import allot.linux.sys.KernelText;
import allot.linux.sys.Native;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * Files that everyone may read, whatever the umask, in as few system calls as there can be. Only
 * for directories that no other user can write.
 */
public final class SmallFiles {
  private static final int REPLACE = Native.CREATE | Native.TRUNCATE | Native.NO_FOLLOW;
  private static final int UMASK = umask();

  private SmallFiles() {}

  private static int umask() {
    try {
      String octal = KernelText.value(KernelText.read("/proc/self/status"), "Umask:");
      return octal == null ? 0777 : Integer.parseInt(octal, 8);
    } catch (Errno e) {
      return 0777; // assuming the worst only costs a chmod
    }
  }

  /** Makes or overwrites the file, with mode 0644. */
  public static void write(String path, byte[] content) throws IOException {
    byte[] name = Native.bytes(path);
    Errno.check(Native.writeFile(Native.CWD, name, REPLACE, 0644, content), "write", path);
    undoUmask(0644, path);
  }

  /** The same in place, which is far cheaper for a file that is there. Nobody may be reading it. */
  public static void overwrite(String path, byte[] content) throws IOException {
    Errno.check(Native.overwriteFile(Native.CWD, Native.bytes(path), 0644, content), "write", path);
  }

  /** Leaves a directory with these files, and no other. Nobody may be reading them. */
  public static void overwriteAll(String directory, Map<String, byte[]> files) throws IOException {
    try (Descriptor open = Descriptor.open(directory, Native.DIRECTORY | Native.NO_FOLLOW)) {
      for (DirectoryReader entry = new DirectoryReader(open.fd(), directory); entry.next(); ) {
        if (!files.containsKey(new String(entry.name(), UTF_8))) {
          Errno.check(Native.unlink(open.fd(), entry.name(), false), "empty", directory);
        }
      }
      for (Map.Entry<String, byte[]> file : files.entrySet()) {
        byte[] name = Native.bytes(file.getKey());
        Errno.check(
            Native.overwriteFile(open.fd(), name, 0644, file.getValue()), "write in", directory);
      }
    }
  }

  public static void rename(String from, String to) throws Errno {
    Errno.check(Native.rename(Native.bytes(from), Native.bytes(to)), "rename", from);
  }

  /** Makes the directory, with mode 0755. Returns false if it was there already. */
  public static boolean mkdir(String path) throws IOException {
    int result = Native.mkdir(Native.CWD, Native.bytes(path), 0755);
    if (result == Errno.EEXIST) {
      return false;
    }
    Errno.check(result, "make the directory", path);
    undoUmask(0755, path);
    return true;
  }

  /** The directory appears with its mode, so that the umask never shuts anyone out of it. */
  public static void mkdirAtomically(Path directory, int mode) throws IOException {
    Path draft = Path.of(directory + "." + Native.pid());
    Errno.check(
        Native.mkdir(Native.CWD, Native.bytes(draft.toString()), 0700),
        "make the directory",
        directory.toString());
    try {
      chmod(draft.toString(), mode);
      Files.move(draft, directory);
    } catch (FileAlreadyExistsException madeMeanwhile) {
      Files.delete(draft);
    }
  }

  private static void undoUmask(int mode, String path) throws Errno {
    if ((mode & UMASK) != 0) {
      chmod(path, mode);
    }
  }

  public static void chmod(String path, int mode) throws Errno {
    Errno.check(Native.chmod(Native.bytes(path), mode), "set the mode of", path);
  }

  /** Does nothing if there is no such file. */
  public static void unlink(String path) throws IOException {
    int result = Native.unlink(Native.CWD, Native.bytes(path), false);
    if (!Errno.isGone(result)) {
      Errno.check(result, "remove", path);
    }
  }
}
