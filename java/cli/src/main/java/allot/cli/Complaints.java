package allot.cli;

import allot.core.Text;
import allot.linux.process.Invocation;
import java.io.PrintWriter;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

/** allot's own messages, for standard error. */
final class Complaints {
  private Complaints() {}

  /** A message's later lines are indented, so that none can pass for a message of its own. */
  static void print(PrintWriter err, String message) {
    String prefix = "allot: ";
    for (String line : message.stripTrailing().split("\n", -1)) {
      err.println(prefix + Text.printable(line));
      prefix = "  ";
    }
  }

  /** A further line for a failure, if no relative path can be found from here. */
  static String aboutDirectory() {
    String fault = Invocation.directoryFault();
    return fault.isEmpty()
        ? ""
        : "\nthe current directory " + fault + "; for a relative path, change to another";
  }

  /** Java names the file but not the cause for the two commonest failures. */
  static String describe(Throwable failure) {
    String message = failure.getMessage() == null ? failure.toString() : failure.getMessage();
    if (failure instanceof FileSystemException onFile && onFile.getReason() == null) {
      if (failure instanceof NoSuchFileException) {
        return message + ": no such file or directory";
      }
      if (failure instanceof AccessDeniedException) {
        return message + ": permission denied";
      }
    }
    return message;
  }
}
