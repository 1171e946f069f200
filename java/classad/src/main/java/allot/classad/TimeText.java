package allot.classad;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes absolute and relative times. */
final class TimeText {
  static final String EXAMPLES =
      "write absTime(\"2030-12-31T18:00:00+01:00\"), relTime(\"1+02:30:00\") or relTime(\"2h 30m\")";

  static final int MINUTE = 60;
  static final int HOUR = 60 * MINUTE;
  static final int DAY = 24 * HOUR;

  /** About 30,000 years either side of 1970. */
  private static final long CALENDAR_SPAN = 1_000_000_000_000L;

  private static final int LONGEST_TIME = 64;

  private TimeText() {}

  /** The patterns, compiled only if a time is ever read. */
  private static final class Forms {
    static final Pattern ABSOLUTE =
        Pattern.compile("\\D*+(\\d{4})" + "(?:\\D*+(\\d\\d))?+".repeat(5) + "\\D*+");
    static final Pattern OFFSET = Pattern.compile("(?:([-+])(\\d\\d):?(\\d\\d)|[zZ])\\s*$");
    static final String SECONDS = "\\s*+(\\d*+\\.?\\d*+)\\s*+s?\\s*+";
    static final Pattern RELATIVE =
        Pattern.compile(
            "\\s*+(-?)(?:\\s*+(\\d++)\\s*+[d+])?(?:\\s*+(\\d++)\\s*+(?:h|:(?=\\s*\\d+\\s*[:m])))?"
                + "(?:\\s*+(\\d++)\\s*+[m:])?"
                + SECONDS,
            Pattern.CASE_INSENSITIVE);
  }

  /** Whether the call spells a time constant wrongly, which is a syntax error. */
  static boolean isMisspelt(Expr.Call call) {
    if (call.arguments().size() != 1
        || !(call.arguments().get(0) instanceof Expr.Literal literal)
        || !(literal.value() instanceof Value.Str text)) {
      return false;
    }
    return (call.key.equals("abstime") && parseAbsolute(text.value(), ZoneOffset.UTC).isError())
        || (call.key.equals("reltime") && parseRelative(text.value()).isError());
  }

  /** Year, month, day, hour, minute and second, with any separators; then perhaps an offset. */
  static Value parseAbsolute(String text, ZoneId zone) {
    if (text.length() > LONGEST_TIME) {
      return Value.ERROR;
    }
    Matcher offset = Forms.OFFSET.matcher(text);
    boolean hasOffset = offset.find();
    Matcher fields = Forms.ABSOLUTE.matcher(hasOffset ? text.substring(0, offset.start()) : text);
    if (!fields.matches()) {
      return Value.ERROR;
    }
    LocalDateTime local =
        LocalDateTime.of((int) number(fields, 1), 1, 1, 0, 0)
            .plusMonths(fields.group(2) == null ? 0 : (long) number(fields, 2) - 1)
            .plusDays((long) number(fields, 3) - 1)
            .plusSeconds(
                (long) (number(fields, 4) * HOUR + number(fields, 5) * MINUTE + number(fields, 6)));
    int east = zone.getRules().getOffset(local).getTotalSeconds();
    if (hasOffset) {
      east = (int) (number(offset, 2) * HOUR + number(offset, 3) * MINUTE);
      east = "-".equals(offset.group(1)) ? -east : east;
    }
    return new Value.AbsoluteTime(local.toEpochSecond(ZoneOffset.UTC) - east, east);
  }

  /** The seconds in {@code 1+02:03:04.5} or {@code 1d 2h 3m 4.5s}, as a real. */
  static Value parseRelative(String text) {
    Matcher fields = Forms.RELATIVE.matcher(text);
    if (text.length() > LONGEST_TIME || !fields.matches()) {
      return Value.ERROR;
    }
    double seconds =
        number(fields, 2) * DAY
            + number(fields, 3) * HOUR
            + number(fields, 4) * MINUTE
            + number(fields, 5);
    return Value.of("-".equals(fields.group(1)) ? -seconds : seconds);
  }

  private static double number(Matcher fields, int group) {
    String digits = fields.group(group);
    return digits == null ? 0 : Double.parseDouble("0" + digits);
  }

  /** What a clock at the time's own offset shows. A time beyond the calendar shows its end. */
  static LocalDateTime wallClock(Value.AbsoluteTime time) {
    return LocalDateTime.ofEpochSecond(
        inCalendar(time.seconds()) + time.offset(), 0, ZoneOffset.UTC);
  }

  static long inCalendar(long seconds) {
    return Math.max(-CALENDAR_SPAN, Math.min(seconds, CALENDAR_SPAN));
  }

  static String format(Value.AbsoluteTime time) {
    long minutes = Math.abs((long) time.offset()) / MINUTE;
    return new Strftime(time, ZoneOffset.UTC).format("%FT%T")
        + (time.offset() > 0 ? "+" : "-")
        + twoDigits(minutes / 60)
        + ":"
        + twoDigits(minutes % 60);
  }

  static String format(Value.RelativeTime time) {
    double magnitude = Math.abs(time.seconds());
    if (!Double.isFinite(magnitude)) {
      return Double.toString(time.seconds());
    }
    long whole = (long) magnitude;
    String seconds =
        magnitude == (double) whole
            ? twoDigits(whole % MINUTE)
            : BigDecimal.valueOf(magnitude % MINUTE)
                .round(new MathContext(6))
                .stripTrailingZeros()
                .toPlainString();
    return (time.seconds() < 0 ? "-" : "") + daysHoursMinutes(whole) + seconds;
  }

  /** {@code D+HH:MM:}, from the first part that is not zero. */
  static String daysHoursMinutes(long seconds) {
    return (seconds >= DAY ? seconds / DAY + "+" : "")
        + (seconds >= HOUR ? twoDigits(seconds % DAY / HOUR) + ":" : "")
        + (seconds >= MINUTE ? twoDigits(seconds % HOUR / MINUTE) + ":" : "");
  }

  static String twoDigits(long number) {
    return (number < 10 ? "0" : "") + number;
  }
}
