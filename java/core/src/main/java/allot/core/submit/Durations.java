package allot.core.submit;

import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import java.util.Locale;

/** Lengths of time as people type them: 90, 90s, 15m, 1.5h, 1h30m, 1:30:00 and 2-12:00:00. */
public final class Durations {
  private static final long MINUTE = 60;
  private static final long HOUR = 60 * MINUTE;
  private static final long DAY = 24 * HOUR;

  /** A hundred years: a deadline this far off still fits a long, even in nanoseconds. */
  public static final long MAX_SECONDS = 36_500 * DAY;

  private Durations() {}

  /** The seconds in a TIME, rounded up. Zero is a time; whether it makes sense is the caller's. */
  public static long parseSeconds(String text, Place place) throws InputException {
    String time = text.strip();
    long seconds = time.indexOf(':') >= 0 ? clock(time, place) : withUnits(time, place);
    if (seconds > MAX_SECONDS) {
      throw place.error(Text.quoted(time) + " is too long; the most is " + format(MAX_SECONDS));
    }
    return seconds;
  }

  /** The shortest exact TIME, such as {@code 1h30m}. A negative length counts as none. */
  public static String format(long seconds) {
    if (seconds <= 0) {
      return "0s";
    }
    long[] amounts = {
      seconds / DAY, seconds % DAY / HOUR, seconds % HOUR / MINUTE, seconds % MINUTE
    };
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < amounts.length; i++) {
      if (amounts[i] > 0) {
        text.append(amounts[i]).append("dhms".charAt(i));
      }
    }
    return text.toString();
  }

  private static long withUnits(String time, Place place) throws InputException {
    if (!time.isEmpty() && Decimals.end(time, 0) == time.length()) {
      return seconds(time, 1);
    }
    long total = 0;
    long previousUnit = Long.MAX_VALUE;
    int at = 0;
    do {
      int numberEnd = Decimals.end(time, at);
      int unitEnd = numberEnd;
      while (unitEnd < time.length() && !Decimals.isDigit(time.charAt(unitEnd))) {
        unitEnd++;
      }
      long unit = unitSeconds(time.substring(numberEnd, unitEnd).strip());
      if (numberEnd == at || unit == 0 || unit >= previousUnit) {
        throw notATime(time, place);
      }
      total += seconds(time.substring(at, numberEnd), unit);
      previousUnit = unit;
      at = unitEnd;
    } while (at < time.length());
    return total;
  }

  private static long unitSeconds(String unit) {
    return switch (unit.toLowerCase(Locale.ROOT)) {
      case "s", "sec", "secs", "second", "seconds" -> 1;
      case "m", "min", "mins", "minute", "minutes" -> MINUTE;
      case "h", "hr", "hrs", "hour", "hours" -> HOUR;
      case "d", "day", "days" -> DAY;
      default -> 0;
    };
  }

  private static long clock(String time, Place place) throws InputException {
    int dash = time.indexOf('-');
    String days = dash < 0 ? "0" : time.substring(0, dash);
    String[] parts = time.substring(dash + 1).split(":", -1);
    boolean numbers = Decimals.isWhole(days);
    for (String part : parts) {
      numbers &= Decimals.isWhole(part);
    }
    if (numbers && parts.length == 2 && dash < 0) {
      String asHours = Text.quoted(parts[0] + "h" + parts[1] + "m");
      String asMinutes = Text.quoted(parts[0] + "m" + parts[1] + "s");
      throw place.error(Text.quoted(time) + " is ambiguous; write " + asHours + " or " + asMinutes);
    }
    if (!numbers || parts.length != 3) {
      throw notATime(time, place);
    }
    if (seconds(parts[1], 1) >= 60 || seconds(parts[2], 1) >= 60) {
      throw place.error(Text.quoted(time) + " is not a time: minutes and seconds go up to 59");
    }
    return seconds(days, DAY)
        + seconds(parts[0], HOUR)
        + seconds(parts[1], MINUTE)
        + seconds(parts[2], 1);
  }

  /** Held just above the limit, so that a sum of these cannot overflow. */
  private static long seconds(String number, long unit) {
    return Math.min(Decimals.scale(number, unit, 1), MAX_SECONDS + 1);
  }

  private static InputException notATime(String time, Place place) {
    String cause = time.startsWith("-") ? " is negative" : " is not a time";
    return place.error(Text.quoted(time) + cause + "; write one like 90s, 15m, 2h, 1d or 1:30:00");
  }
}
