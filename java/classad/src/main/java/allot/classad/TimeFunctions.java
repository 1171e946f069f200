package allot.classad;

import static allot.classad.Value.ERROR;

import allot.classad.Value.AbsoluteTime;
import allot.classad.Value.RelativeTime;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import org.jspecify.annotations.Nullable;

/** The calendar and the clock. The present and the local zone are given, never read. */
final class TimeFunctions {
  private static final int STEPS_PER_CALL = 20;
  private static final int STEPS_TO_PARSE = 100;
  private static final int STEPS_PER_FORMAT_CHARACTER = 20;

  private TimeFunctions() {}

  private static AbsoluteTime local(long seconds, Arguments args) {
    args.evaluation.spend(STEPS_PER_CALL);
    Instant instant = Instant.ofEpochSecond(TimeText.inCalendar(seconds));
    return new AbsoluteTime(
        seconds, Evaluator.localZone().getRules().getOffset(instant).getTotalSeconds());
  }

  /** A string is read as a time only where it is the call's one argument, and a constant. */
  private static @Nullable String constant(Arguments args) {
    if (args.count() == 1
        && args.expr(0) instanceof Expr.Literal literal
        && literal.value() instanceof Value.Str text) {
      args.evaluation.spend(STEPS_TO_PARSE);
      return text.value();
    }
    return null;
  }

  private static boolean isSeconds(Value value) {
    return value.number().isPresent() || value instanceof RelativeTime;
  }

  private static long seconds(Value value) {
    return value instanceof RelativeTime time
        ? Operators.truncate(time.seconds())
        : Operators.toLong(value);
  }

  static Value absolute(Arguments args) {
    String constant = constant(args);
    if (constant != null) {
      return TimeText.parseAbsolute(constant, Evaluator.localZone());
    }
    Value time = args.count() > 2 ? ERROR : args.get(0, Value.of(args.evaluation.now));
    Value offset = args.get(1, Value.of(0));
    if (!isSeconds(offset) || seconds(offset) == -1) {
      return ERROR;
    } else if (time instanceof AbsoluteTime || time instanceof Value.Str) {
      return time;
    } else if (!isSeconds(time)) {
      return Arguments.exceptional(time);
    }
    return args.count() == 2
        ? new AbsoluteTime(seconds(time), (int) seconds(offset))
        : local(seconds(time), args);
  }

  static Value relative(Arguments args) {
    String constant = constant(args);
    if (constant != null) {
      return TimeText.parseRelative(constant);
    }
    Value time = args.only();
    if (time instanceof Value.Str) {
      return new RelativeTime(0);
    } else if (time instanceof AbsoluteTime absolute) {
      return new RelativeTime((double) absolute.seconds());
    } else if (time.number().isPresent()) {
      return new RelativeTime(Operators.toDouble(time));
    }
    return time instanceof RelativeTime ? time : Arguments.exceptional(time);
  }

  /** {@code currentTime}, {@code dayTime} or {@code timeZoneOffset}. */
  static Value present(String name, Arguments args) {
    if (args.count() != 0) {
      return ERROR;
    }
    AbsoluteTime now = local(args.evaluation.now, args);
    return switch (name) {
      case "daytime" -> new RelativeTime(TimeText.wallClock(now).toLocalTime().toSecondOfDay());
      case "timezoneoffset" -> new RelativeTime(now.offset());
      default -> now;
    };
  }

  static Value split(Arguments args) {
    Value value = args.only();
    value = value.number().isPresent() ? local(seconds(value), args) : value;
    args.evaluation.spend(2 * STEPS_PER_CALL);
    ClassAd.Builder parts = ClassAd.builder();
    if (value instanceof AbsoluteTime time) {
      LocalDateTime clock = TimeText.wallClock(time);
      parts.put("Type", "AbsoluteTime").put("Year", clock.getYear());
      parts.put("Month", clock.getMonthValue()).put("Day", clock.getDayOfMonth());
      parts.put("Hours", clock.getHour()).put("Minutes", clock.getMinute());
      parts.put("Seconds", clock.getSecond()).put("Offset", time.offset());
    } else if (value instanceof RelativeTime time) {
      double rest = Math.abs(time.seconds());
      long whole = (long) rest;
      long days = whole / TimeText.DAY;
      long hours = whole % TimeText.DAY / TimeText.HOUR;
      long minutes = whole % TimeText.HOUR / TimeText.MINUTE;
      // The sign goes on the first part that is not zero.
      int sign = time.seconds() < 0 ? -1 : 1;
      parts.put("Type", "RelativeTime").put("Days", sign * days);
      parts.put("Hours", whole < TimeText.DAY ? sign * hours : hours);
      parts.put("Minutes", whole < TimeText.HOUR ? sign * minutes : minutes);
      parts.put("Seconds", whole < TimeText.MINUTE ? time.seconds() : rest % TimeText.MINUTE);
    } else {
      return Arguments.exceptional(value);
    }
    return Value.of(parts.build());
  }

  static Value field(String name, Arguments args) {
    Value value = args.only();
    if (value instanceof RelativeTime time) {
      long seconds = seconds(time);
      return switch (name) {
        case "getdays" -> Value.of(seconds / TimeText.DAY);
        case "gethours" -> Value.of(seconds % TimeText.DAY / TimeText.HOUR);
        case "getminutes" -> Value.of(seconds % TimeText.HOUR / TimeText.MINUTE);
        case "getseconds" -> Value.of(seconds % TimeText.MINUTE);
        default -> ERROR;
      };
    } else if (value instanceof AbsoluteTime time) {
      LocalDateTime clock = TimeText.wallClock(local(time.seconds(), args));
      return switch (name) {
        case "getyear" -> Value.of(clock.getYear());
        case "getmonth" -> Value.of(clock.getMonthValue());
        case "getdayofyear" -> Value.of(clock.getDayOfYear() - 1);
        case "getdayofmonth" -> Value.of(clock.getDayOfMonth());
        case "getdayofweek" -> Value.of(clock.getDayOfWeek().getValue() % 7);
        case "gethours" -> Value.of(clock.getHour());
        case "getminutes" -> Value.of(clock.getMinute());
        case "getseconds" -> Value.of(clock.getSecond());
        default -> ERROR;
      };
    }
    return ERROR;
  }

  static Value format(Arguments args) {
    Value value = args.count() > 2 ? ERROR : args.get(0, Value.of(args.evaluation.now));
    if (value.number().isPresent()) {
      value = local(seconds(value), args);
    } else if (value instanceof Value.AdValue parts) {
      value = unsplit(parts, args.evaluation);
    }
    if (!(value instanceof AbsoluteTime time
        && args.get(1, Value.of("%c")) instanceof Value.Str form)) {
      return ERROR;
    }
    args.evaluation.spend((long) form.value().length() * STEPS_PER_FORMAT_CHARACTER);
    return args.evaluation.string(new Strftime(time, Evaluator.localZone()).format(form.value()));
  }

  /** The time that {@code splitTime} took apart. */
  private static Value unsplit(Value.AdValue parts, Evaluation evaluation) {
    String[] names = {"year", "month", "day", "hours", "minutes", "seconds", "offset"};
    long[] numbers = new long[names.length];
    for (int i = 0; i < names.length; i++) {
      Expr expr = evaluation.find(names[i], parts.frame);
      if (expr == null
          || !(evaluation.evaluate(expr, parts.frame) instanceof Value.Int number)
          || Math.abs((double) number.value()) > TimeText.DAY) {
        return ERROR;
      }
      numbers[i] = number.value();
    }
    long day = LocalDate.of((int) numbers[0], 1, 1).plusMonths(numbers[1] - 1).toEpochDay();
    long minutes = ((day + numbers[2] - 1) * 24 + numbers[3]) * 60 + numbers[4];
    return new AbsoluteTime(minutes * 60 + numbers[5] - numbers[6], (int) numbers[6]);
  }

  static Value interval(Arguments args) {
    if (!(NumberFunctions.toInteger(args.only(), args.evaluation) instanceof Value.Int integer)) {
      return ERROR;
    }
    args.evaluation.spend(STEPS_PER_CALL);
    long seconds = Math.abs((long) (int) integer.value());
    String text =
        TimeText.daysHoursMinutes(seconds) + TimeText.twoDigits(seconds % TimeText.MINUTE);
    return Value.of(
        ((int) integer.value() < 0 ? "-" : "") + text.substring(text.startsWith("0") ? 1 : 0));
  }
}
