package allot.core.submit;

import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Moments as people type them: {@code now}, {@code +2h}, {@code 18:00} or ISO 8601. */
public final class Moments {
  private static final DateTimeFormatter SHOWN =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

  private Moments() {}

  /**
   * The moment in seconds since 1970.
   *
   * @param after a time of day is the next one from this moment on
   */
  public static long parse(String text, Place place, long now, long after, ZoneId zone)
      throws InputException {
    String when = text.strip();
    if (when.equalsIgnoreCase("now")) {
      return now;
    }
    if (when.startsWith("+")) {
      return now + Durations.parseSeconds(when.substring(1), place);
    }
    try {
      if (when.matches("\\d{1,2}:\\d\\d(:\\d\\d)?")) {
        LocalTime time = LocalTime.parse(when.indexOf(':') == 1 ? "0" + when : when);
        LocalDate day = Instant.ofEpochSecond(after).atZone(zone).toLocalDate();
        long today = day.atTime(time).atZone(zone).toEpochSecond();
        return today >= after ? today : day.plusDays(1).atTime(time).atZone(zone).toEpochSecond();
      }
      if (when.matches("\\d{4}-\\d\\d-\\d\\d")) {
        return LocalDate.parse(when).atStartOfDay(zone).toEpochSecond();
      }
      String iso = when.replace(' ', 'T');
      return iso.matches(".*T.*[-+Zz].*")
          ? ZonedDateTime.parse(iso).toEpochSecond()
          : LocalDateTime.parse(iso).atZone(zone).toEpochSecond();
    } catch (DateTimeException e) {
      throw place.error(
          Text.quoted(text) + " is not a moment; write +2h, 18:00 or 2030-01-31T18:00");
    }
  }

  /** A moment that has been: {@code 30d} is that long ago, and {@code 18:00} the last such time. */
  public static long parsePast(String text, Place place, long now, ZoneId zone)
      throws InputException {
    String when = text.strip();
    LocalDate today = Instant.ofEpochSecond(now).atZone(zone).toLocalDate();
    if (when.matches("(?i)today|yesterday")) {
      return today
          .minusDays(when.equalsIgnoreCase("today") ? 0 : 1)
          .atStartOfDay(zone)
          .toEpochSecond();
    }
    if (when.matches("-?[\\d.]+ *\\p{Alpha}.*")) {
      return now - Durations.parseSeconds(when.replaceFirst("^-", ""), place);
    }
    if (!when.matches("(?i)now|\\d+[-:].*")) {
      throw place.error(
          Text.quoted(text) + " is not a moment; write 30d for that long ago, 08:00 or 2030-01-31");
    }
    return parse(when, place, now, now - Duration.ofDays(1).toSeconds() + 1, zone);
  }

  public static String format(long seconds, ZoneId zone) {
    return SHOWN.format(Instant.ofEpochSecond(seconds).atZone(zone));
  }
}
