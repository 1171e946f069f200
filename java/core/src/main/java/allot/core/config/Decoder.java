package allot.core.config;

import static org.apache.commons.io.ByteOrderMark.UTF_16BE;
import static org.apache.commons.io.ByteOrderMark.UTF_16LE;
import static org.apache.commons.io.ByteOrderMark.UTF_32BE;
import static org.apache.commons.io.ByteOrderMark.UTF_32LE;
import static org.apache.commons.io.ByteOrderMark.UTF_8;

import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import java.io.IOException;
import java.util.Objects;
import org.apache.commons.io.input.BOMInputStream;

/** Turns a file into text whose lines end in a line feed. */
public final class Decoder {
  /** What decoding leaves of bytes that are not text. */
  private static final char REPLACEMENT = '\ufffd';

  private Decoder() {}

  /** Reads UTF-8, or what a byte-order mark names. Only a comment may hold other bytes. */
  public static String decode(byte[] bytes, String source) throws InputException {
    try (BOMInputStream in =
        BOMInputStream.builder()
            .setByteArray(bytes)
            .setByteOrderMarks(UTF_8, UTF_16LE, UTF_16BE, UTF_32LE, UTF_32BE)
            .get()) {
      String charset = Objects.requireNonNullElse(in.getBOMCharsetName(), "UTF-8");
      return normalize(new String(in.readAllBytes(), charset), source);
    } catch (IOException e) {
      throw Place.of(source).error("this cannot be decoded: " + e.getMessage());
    }
  }

  /** The same for text that has been decoded already. */
  public static String normalize(String decoded, String source) throws InputException {
    String text = decoded.replace("\r\n", "\n").replace('\r', '\n');
    int number = 0;
    for (String line : text.split("\n", -1)) {
      Place place = new Place(source, ++number);
      if (line.indexOf('\0') >= 0) {
        throw place.error("this holds a NUL byte, so it is not text; save it as UTF-8");
      }
      requireTextBeforeComment(line, place);
    }
    // DOS's end-of-file mark
    return text.endsWith("\u001a") ? text.substring(0, text.length() - 1) : text;
  }

  /** For a line in which # starts a comment. */
  public static void requireTextBeforeComment(String line, Place place) throws InputException {
    if (line.indexOf(REPLACEMENT) >= 0) {
      requireText(RepairedValue.of(line, place).text(), place);
    }
  }

  /** For a value in which # starts no comment. */
  public static void requireText(String value, Place place) throws InputException {
    if (value.indexOf(REPLACEMENT) >= 0) {
      throw place.error(
          Text.quoted(value) + " holds bytes that are not UTF-8; save or print it as UTF-8");
    }
  }
}
