package allot.linux.sys;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads and parses the small text files of {@code /proc}, sysfs, cgroupfs and batch systems. */
public final class KernelText {
  private static final int SMALL = 2048;

  /** A machine ad is some kilobytes. */
  private static final int MAX_BYTES = 1 << 20;

  private KernelText() {}

  /** A file that the kernel produces in one piece, in one read. Null if it is gone. */
  public static @Nullable String read(String path) throws Errno {
    byte[] name = Native.bytes(path);
    byte[] buffer = new byte[SMALL];
    int count = Native.readFile(Native.CWD, name, buffer);
    if (count == SMALL) {
      return readList(Native.CWD, name, path);
    }
    return text(buffer, count, count, path);
  }

  /** A file that the kernel produces entry by entry, to its end. Null if it is gone. */
  public static @Nullable String readList(String path) throws Errno {
    return readList(Native.CWD, Native.bytes(path), path);
  }

  public static @Nullable String readList(int directory, byte[] name, String shownAs) throws Errno {
    try (Descriptor file = Descriptor.ofPresent(Native.open(directory, name, 0, 0), shownAs)) {
      return file == null ? null : readRest(file, shownAs);
    }
  }

  /** The stripped text; empty if the file is missing, unreadable, too long, a pipe or a device. */
  public static Optional<String> tryRead(Path file) {
    if (!Files.isRegularFile(file)) {
      return Optional.empty();
    }
    try (InputStream in = Files.newInputStream(file)) {
      return Optional.of(in.readNBytes(MAX_BYTES + 1))
          .filter(bytes -> bytes.length <= MAX_BYTES)
          .map(bytes -> new String(bytes, StandardCharsets.UTF_8).strip());
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** The same, with an empty text for a file that cannot be read. */
  public static String readOrEmpty(String path) {
    return tryRead(Path.of(path)).orElse("");
  }

  /** The paths of a directory's entries, in order; none if it cannot be read. */
  public static List<String> entries(String directory) {
    String[] names = new File(directory).list();
    return names == null
        ? List.of()
        : Stream.of(names).sorted().map(name -> directory + "/" + name).toList();
  }

  /** What is left of an open file. Null if it is gone. */
  public static @Nullable String readRest(Descriptor file, String shownAs) throws Errno {
    byte[] buffer = new byte[SMALL];
    int length = 0;
    int count;
    while ((count = Native.read(file.fd(), buffer, length, buffer.length - length)) > 0) {
      length += count;
      if (length == buffer.length) {
        buffer = Arrays.copyOf(buffer, 4 * length);
      }
    }
    return text(buffer, length, count, shownAs);
  }

  private static @Nullable String text(byte[] buffer, int length, int result, String shownAs)
      throws Errno {
    if (Errno.isGone(result)) {
      return null;
    }
    Errno.check(result, "read", shownAs);
    return new String(buffer, 0, length, StandardCharsets.UTF_8);
  }

  /** The rest of the line that starts with the key and a blank, without the blanks around it. */
  public static @Nullable String value(@Nullable String text, String key) {
    if (text == null) {
      return null;
    }
    for (int start = 0, end; start < text.length(); start = end + 1) {
      end = text.indexOf('\n', start);
      end = end < 0 ? text.length() : end;
      int after = start + key.length();
      if (after < end && text.charAt(after) <= ' ' && text.startsWith(key, start)) {
        return text.substring(after, end).trim();
      }
    }
    return null;
  }

  /** The number on the line that starts with the key, or 0. */
  public static long number(@Nullable String text, String key) {
    return number(value(text, key));
  }

  /** The digits that the text starts with, or 0. */
  public static long number(@Nullable String text) {
    return text == null ? 0 : numberAt(text, 0);
  }

  public static long numberAt(String text, int start) {
    long number = 0;
    for (int i = start; i < text.length() && isDigit(text.charAt(i)); i++) {
      number = number * 10 + (text.charAt(i) - '0');
    }
    return number;
  }

  /** Every number in a list of pids. */
  public static int[] numbers(@Nullable String text) {
    if (text == null) {
      return new int[0];
    }
    int[] numbers = new int[text.length() / 2 + 1];
    int count = 0;
    for (int i = 0; i < text.length(); i++) {
      if (isDigit(text.charAt(i)) && (i == 0 || !isDigit(text.charAt(i - 1)))) {
        numbers[count++] = (int) numberAt(text, i);
      }
    }
    return Arrays.copyOf(numbers, count);
  }

  public static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }
}
