package allot.classad;

import static allot.classad.Value.ERROR;
import static allot.classad.Value.UNDEFINED;

import allot.classad.Value.Int;
import allot.classad.Value.Str;

/** Making, cutting and comparing strings. */
final class StringFunctions {
  private StringFunctions() {}

  /** Any value as a string, but for undefined and error, which stay as they are. */
  static Value toText(Value value, Evaluation evaluation) {
    if (value instanceof Str || value instanceof Exceptional) {
      return value;
    }
    Value shown =
        value instanceof Value.RelativeTime time
            ? new Value.RelativeTime((double) (long) time.seconds())
            : value;
    String text = Printer.print(new Expr.Literal(shown), Printer.Style.DISPLAY, evaluation);
    boolean isTime = value instanceof Value.AbsoluteTime || value instanceof Value.RelativeTime;
    return evaluation.string(
        isTime ? text.substring(text.indexOf('"') + 1, text.lastIndexOf('"')) : text);
  }

  static Value strcat(Arguments args) {
    StringBuilder joined = new StringBuilder();
    for (int i = 0; i < args.count(); i++) {
      Value part = toText(args.get(i), args.evaluation);
      if (!(part instanceof Str string)) {
        return part;
      }
      args.evaluation.append(joined, string.value());
    }
    return Value.of(joined.toString());
  }

  /** {@code join(separator, item...)}, {@code join(separator, list)} or {@code join(list)}. */
  static Value join(Arguments args) {
    Value[] values = args.all();
    if (args.countIn(1, 2) && values[values.length - 1] instanceof Value.ListValue list) {
      Value separator = values.length == 2 ? values[0] : Value.of("");
      values = new Value[list.elements().size() + 1];
      values[0] = separator;
      for (int i = 1; i < values.length; i++) {
        values[i] = args.element(list, i - 1);
      }
    }
    if (Arguments.has(values, ERROR)) {
      return ERROR;
    }
    StringBuilder joined = new StringBuilder();
    String separator = "";
    boolean empty = true;
    for (int i = 0; i < values.length; i++) {
      if (!(toText(values[i], args.evaluation) instanceof Str item)) {
        continue;
      } else if (i == 0) {
        separator = item.value();
        continue;
      }
      args.evaluation.append(joined, joined.isEmpty() ? "" : separator);
      args.evaluation.append(joined, item.value());
      empty = false;
    }
    return empty && Arguments.has(values, UNDEFINED) ? UNDEFINED : Value.of(joined.toString());
  }

  static Value substr(Arguments args) {
    if (!args.countIn(2, 3)) {
      return ERROR;
    }
    Value[] values = {args.get(0), args.get(1), args.get(2, Value.of(Integer.MAX_VALUE))};
    if (!(values[0] instanceof Str string
        && values[1] instanceof Int offset
        && values[2] instanceof Int length)) {
      return Arguments.has(values, UNDEFINED) ? UNDEFINED : ERROR;
    }
    String bytes = Bytes.spread(string.value());
    int size = bytes.length();
    int from = (int) offset.value();
    int start = from < 0 ? Math.max(0, size + from) : Math.min(from, size);
    int count = (int) length.value();
    int end = count < 0 ? Math.max(start, size + count) : start + Math.min(count, size - start);
    return args.evaluation.string(Bytes.gather(bytes.substring(start, end)));
  }

  static Value changeCase(Arguments args, boolean upper) {
    Value text = toText(args.only(), args.evaluation);
    return text instanceof Str string
        ? args.evaluation.string(upper ? Ascii.upper(string.value()) : Ascii.lower(string.value()))
        : text;
  }

  static Value compare(Arguments args, boolean ignoreCase) {
    Value[] texts = texts(args, 2);
    return texts[0] instanceof Str a && texts[1] instanceof Str b
        ? Value.of(Integer.signum(Ascii.compare(a.value(), b.value(), ignoreCase)))
        : Arguments.has(texts, UNDEFINED) ? UNDEFINED : ERROR;
  }

  /** The arguments as strings where they can be. The first is error if there are not so many. */
  static Value[] texts(Arguments args, int count) {
    Value[] values = args.count() == count ? args.all() : new Value[] {ERROR};
    for (int i = 0; i < values.length; i++) {
      values[i] = toText(values[i], args.evaluation);
    }
    return values;
  }
}
