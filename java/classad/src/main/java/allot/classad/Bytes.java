package allot.classad;

import java.nio.charset.StandardCharsets;

/**
 * HTCondor's strings are bytes. To measure, cut or match one as it does, a string is spread to one
 * character for each UTF-8 byte. Bytes above ASCII become private-use characters, which have no
 * case and belong to no character class.
 */
final class Bytes {
  private static final int PRIVATE_USE = 0xe000;

  private Bytes() {}

  static char character(int unsignedByte) {
    return (char) (unsignedByte < 0x80 ? unsignedByte : PRIVATE_USE + unsignedByte);
  }

  static String spread(String text) {
    if (isAscii(text)) {
      return text;
    }
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    char[] spread = new char[bytes.length];
    for (int i = 0; i < bytes.length; i++) {
      spread[i] = character(bytes[i] & 0xff);
    }
    return new String(spread);
  }

  /** Undoes {@link #spread}. What is left of a character that was cut becomes U+FFFD. */
  static String gather(String spread) {
    if (isAscii(spread)) {
      return spread;
    }
    byte[] bytes = new byte[spread.length()];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) spread.charAt(i);
    }
    return new String(bytes, StandardCharsets.UTF_8);
  }

  private static boolean isAscii(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) >= 0x80) {
        return false;
      }
    }
    return true;
  }
}
