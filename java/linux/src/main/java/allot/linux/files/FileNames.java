package allot.linux.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.file.Path;
import java.util.HexFormat;

/**
 * File names, arguments and variables are bytes. In a string, each byte that is not UTF-8 stands as
 * a lone surrogate, as in Python's surrogateescape, so that nothing is lost on the way back.
 */
public final class FileNames {
  private static final int ESCAPE = 0xdc00;

  private FileNames() {}

  public static String decode(byte[] bytes) {
    CharsetDecoder decoder = UTF_8.newDecoder();
    ByteBuffer in = ByteBuffer.wrap(bytes);
    CharBuffer out = CharBuffer.allocate(bytes.length);
    while (decoder.decode(in, out, true).isError()) {
      out.put((char) (ESCAPE + Byte.toUnsignedInt(in.get())));
    }
    return out.flip().toString();
  }

  public static byte[] encode(String text) {
    if (text.codePoints().noneMatch(FileNames::isEscape)) {
      return text.getBytes(UTF_8);
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(text.length());
    for (int c : text.codePoints().toArray()) {
      if (isEscape(c)) {
        bytes.write(c - ESCAPE);
      } else {
        bytes.writeBytes(Character.toString(c).getBytes(UTF_8));
      }
    }
    return bytes.toByteArray();
  }

  /** A path keeps its bytes, and a file URI is the one way to put them in or get them out. */
  public static Path path(String name) {
    if (name.codePoints().noneMatch(FileNames::isEscape)) {
      return Path.of(name);
    }
    Path path = Path.of(name.startsWith("/") ? "/" : "");
    for (String part : name.split("/", -1)) {
      if (!part.isEmpty()) {
        String escaped = HexFormat.of().withPrefix("%").formatHex(encode(part));
        path = path.resolve(Path.of(URI.create("file:///" + escaped)).getFileName());
      }
    }
    return path;
  }

  /** Undoes {@link #path}. */
  public static String name(Path path) {
    String lossy = path.toString();
    if (lossy.indexOf('\ufffd') < 0) {
      return lossy;
    }
    String uri = Path.of("/").resolve(path).toUri().getRawPath().replaceAll("/$", "");
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    int at = path.isAbsolute() ? 0 : 1;
    while (at < uri.length()) {
      boolean escaped = uri.charAt(at) == '%';
      bytes.write(escaped ? HexFormat.fromHexDigits(uri, at + 1, at + 3) : uri.charAt(at));
      at += escaped ? 3 : 1;
    }
    return decode(bytes.toByteArray());
  }

  private static boolean isEscape(int codePoint) {
    return codePoint >= ESCAPE + 0x80 && codePoint <= ESCAPE + 0xff;
  }
}
