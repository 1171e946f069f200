package allot.agent.pool;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.core.InputException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Base64;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** Version 2 of a machine's slots: the text of version 1, through gzip and Base64. */
final class Compression {
  private static final String START = "[ FormatVersion = 2; Gzip = \"";
  private static final String END = "\" ]\n";
  private static final int MOST_BYTES = 4 << 20;

  private Compression() {}

  static String compress(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return START + Base64.getEncoder().encodeToString(bytes.toByteArray()) + END;
  }

  /** A value of another version is returned as it is. */
  static String expand(String value) throws InputException {
    if (!value.startsWith(START)) {
      return value;
    }
    String encoded = value.substring(START.length()).replace(END, "");
    try (InputStream in =
        new GZIPInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(encoded)))) {
      return new String(in.readNBytes(MOST_BYTES), UTF_8);
    } catch (IOException | IllegalArgumentException e) {
      throw new InputException("it is damaged: " + e.getMessage());
    }
  }
}
