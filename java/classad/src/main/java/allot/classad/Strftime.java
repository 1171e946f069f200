package allot.classad;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.IsoFields;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The GNU C library's strftime, in the C locale. */
final class Strftime {
  private static final int WIDEST_FIELD = 99;

  private final Value.AbsoluteTime time;
  private final ZoneId zone;
  private final LocalDateTime clock;

  /** The flag and width of the conversion in hand. */
  private char padding;

  private int width;

  Strftime(Value.AbsoluteTime time, ZoneId zone) {
    this.time = time;
    this.zone = zone;
    this.clock = TimeText.wallClock(time);
  }

  String format(String format) {
    StringBuilder out = new StringBuilder();
    int i = 0;
    while (i < format.length()) {
      int start = i++;
      if (format.charAt(start) != '%') {
        out.append(format.charAt(start));
        continue;
      }
      padding = 0;
      width = 0;
      boolean upper = false;
      for (; "-_0^".indexOf(at(format, i)) >= 0; i++) {
        upper |= at(format, i) == '^';
        padding = at(format, i) == '^' ? padding : at(format, i);
      }
      for (; Ascii.isDigit(at(format, i)); i++) {
        width = Math.min(10 * width + at(format, i) - '0', WIDEST_FIELD);
      }
      i += at(format, i) == 'E' || at(format, i) == 'O' ? 1 : 0;
      String field = text(at(format, i));
      field = field == null ? number(at(format, i)) : pad(field, width, ' ');
      i = Math.min(i + 1, format.length());
      out.append(field == null ? format.substring(start, i) : upper ? Ascii.upper(field) : field);
    }
    return out.toString();
  }

  private static char at(String format, int index) {
    return index < format.length() ? format.charAt(index) : 0;
  }

  private @Nullable String text(char conversion) {
    return switch (conversion) {
      case 'a' -> title(clock.getDayOfWeek()).substring(0, 3);
      case 'A' -> title(clock.getDayOfWeek());
      case 'b', 'h' -> title(clock.getMonth()).substring(0, 3);
      case 'B' -> title(clock.getMonth());
      case 'c' -> composite("%a %b %e %T %Y");
      case 'D', 'x' -> composite("%m/%d/%y");
      case 'F' -> composite("%Y-%m-%d");
      case 'r' -> composite("%I:%M:%S %p");
      case 'R' -> composite("%H:%M");
      case 'T', 'X' -> composite("%H:%M:%S");
      case 'p' -> clock.getHour() < 12 ? "AM" : "PM";
      case 'P' -> clock.getHour() < 12 ? "am" : "pm";
      case 'z' -> offset();
      case 'Z' ->
          DateTimeFormatter.ofPattern("zzz", Locale.US)
              .format(Instant.ofEpochSecond(TimeText.inCalendar(time.seconds())).atZone(zone));
      case 'n' -> "\n";
      case 't' -> "\t";
      case '%' -> "%";
      default -> null;
    };
  }

  private @Nullable String number(char conversion) {
    int weekday = clock.getDayOfWeek().getValue();
    int hour12 = (clock.getHour() + 11) % 12 + 1;
    return switch (conversion) {
      case 'C' -> digits(clock.getYear() / 100, 2, '0');
      case 'd' -> digits(clock.getDayOfMonth(), 2, '0');
      case 'e' -> digits(clock.getDayOfMonth(), 2, ' ');
      case 'g' -> digits(clock.get(IsoFields.WEEK_BASED_YEAR) % 100, 2, '0');
      case 'G' -> digits(clock.get(IsoFields.WEEK_BASED_YEAR), 1, '0');
      case 'H' -> digits(clock.getHour(), 2, '0');
      case 'I' -> digits(hour12, 2, '0');
      case 'j' -> digits(clock.getDayOfYear(), 3, '0');
      case 'k' -> digits(clock.getHour(), 2, ' ');
      case 'l' -> digits(hour12, 2, ' ');
      case 'm' -> digits(clock.getMonthValue(), 2, '0');
      case 'M' -> digits(clock.getMinute(), 2, '0');
      case 's' -> digits(time.seconds(), 1, ' ');
      case 'S' -> digits(clock.getSecond(), 2, '0');
      case 'u' -> digits(weekday, 1, '0');
      case 'U' -> digits((clock.getDayOfYear() + 6 - weekday % 7) / 7, 2, '0');
      case 'V' -> digits(clock.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR), 2, '0');
      case 'w' -> digits(weekday % 7, 1, '0');
      case 'W' -> digits((clock.getDayOfYear() + 7 - weekday) / 7, 2, '0');
      case 'y' -> digits(clock.getYear() % 100, 2, '0');
      case 'Y' -> digits(clock.getYear(), 1, '0');
      default -> null;
    };
  }

  private String composite(String format) {
    return new Strftime(time, zone).format(format);
  }

  private String offset() {
    long minutes = Math.abs((long) time.offset()) / TimeText.MINUTE;
    return (time.offset() < 0 ? "-" : "+")
        + TimeText.twoDigits(minutes / 60)
        + TimeText.twoDigits(minutes % 60);
  }

  private static String title(Enum<?> name) {
    return name.name().charAt(0) + Ascii.lower(name.name().substring(1));
  }

  private String digits(long value, int usualWidth, char usualFill) {
    char fill = padding == '0' ? '0' : padding == 0 ? usualFill : ' ';
    return pad(Long.toString(value), padding == '-' ? width : Math.max(width, usualWidth), fill);
  }

  private static String pad(String text, int width, char fill) {
    return String.valueOf(fill).repeat(Math.max(0, width - text.length())) + text;
  }
}
