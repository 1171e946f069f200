package allot.core.config;

import allot.core.InputException;
import allot.core.Place;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Turns a file, as any editor may have saved it, into text whose lines end in a line feed. */
public final class Decoder {
  private Decoder() {}

  /** Reads UTF-8, UTF-16 or UTF-32; a line that is none of these is read as Windows-1252. */
  public static String decode(byte[] bytes, String source) throws InputException {
    Charset wide = wideCharset(bytes);
    String text = wide == null ? narrow(bytes) : new String(bytes, wide);
    text = text.replace("\r\n", "\n").replace('\r', '\n');
    if (text.endsWith("\u001a")) {
      text = text.substring(0, text.length() - 1); // DOS's end-of-file mark
    }
    int nul = text.indexOf('\0');
    if (nul >= 0) {
      int line = 1 + (int) text.substring(0, nul).chars().filter(c -> c == '\n').count();
      throw new InputException(
          new Place(source, line), "this holds a NUL byte, so it is not text; save it as UTF-8");
    }
    return text.startsWith("\ufeff") ? text.substring(1) : text;
  }

  /** Found by the byte-order mark or, without one, by the zeros beside an ASCII first letter. */
  private static @Nullable Charset wideCharset(byte[] bytes) {
    if (bytes.length < 2) {
      return null;
    }
    byte[] head = Arrays.copyOf(bytes, 4);
    boolean littleEndian = (head[0] == -1 && head[1] == -2) || (head[0] != 0 && head[1] == 0);
    if (littleEndian) {
      boolean fourBytes = bytes.length >= 4 && head[2] == 0 && head[3] == 0;
      return fourBytes ? Charset.forName("UTF-32LE") : StandardCharsets.UTF_16LE;
    }
    if (head[0] == 0 && head[1] == 0) {
      return head[2] == -2 && head[3] == -1 ? Charset.forName("UTF-32BE") : null;
    }
    return (head[0] == -2 && head[1] == -1) || head[0] == 0 ? StandardCharsets.UTF_16BE : null;
  }

  /** Line by line, so that one comment in an old encoding does not spoil the other lines. */
  private static String narrow(byte[] bytes) {
    String whole = new String(bytes, StandardCharsets.UTF_8);
    if (whole.indexOf('\ufffd') < 0) {
      return whole;
    }
    StringBuilder text = new StringBuilder(bytes.length);
    int start = 0;
    for (int i = 0; i < bytes.length; i++) {
      if (bytes[i] == '\n' || bytes[i] == '\r' || i == bytes.length - 1) {
        text.append(line(bytes, start, i + 1 - start));
        start = i + 1;
      }
    }
    return text.toString();
  }

  private static CharSequence line(byte[] bytes, int start, int length) {
    try {
      return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, start, length));
    } catch (CharacterCodingException notUtf8) {
      boolean marked =
          length >= 3 && bytes[start] == (byte) 0xef && bytes[start + 1] == (byte) 0xbb;
      int skip = marked ? 3 : 0;
      return new String(bytes, start + skip, length - skip, Charset.forName("windows-1252"));
    }
  }
}
