package allot.classad;

import java.time.LocalDateTime;
import java.time.ZoneOffset;

/** Writes absolute and relative times. */
final class Times {
  private Times() {}

  static String format(Value.AbsoluteTime time) {
    return LocalDateTime.ofEpochSecond(time.seconds(), 0, ZoneOffset.UTC).toString();
  }

  static String format(Value.RelativeTime time) {
    return Double.toString(time.seconds());
  }
}
