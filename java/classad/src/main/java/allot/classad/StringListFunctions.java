package allot.classad;

import static allot.classad.Value.ERROR;
import static allot.classad.Value.UNDEFINED;

import allot.classad.Value.Str;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;

/** Functions on strings that hold lists, such as {@code "ana, bo"}. */
final class StringListFunctions {
  static final Value SEPARATORS = Value.of(", ");

  private static final Value SEPARATORS_OF_SPLIT = Value.of(", \t");
  private static final int STEPS_PER_ITEM = 3;

  private StringListFunctions() {}

  /** The items, trimmed, without the empty ones. */
  static List<String> items(String list, String separators, Evaluation evaluation) {
    return items(list, separators, true, evaluation);
  }

  private static List<String> items(
      String list, String separators, boolean trim, Evaluation evaluation) {
    payForScan(list, separators, evaluation);
    List<String> items = new ArrayList<>();
    int start = 0;
    for (int end = 0; end <= list.length(); end++) {
      if (end == list.length() || separators.indexOf(list.charAt(end)) >= 0) {
        String item = trim ? Ascii.trim(list.substring(start, end)) : list.substring(start, end);
        if (!item.isEmpty()) {
          evaluation.spend(STEPS_PER_ITEM);
          items.add(item);
        }
        start = end + 1;
      }
    }
    return items;
  }

  private static void payForScan(String list, String separators, Evaluation evaluation) {
    evaluation.spend((long) list.length() * (4 + separators.length() / 4) / 16);
  }

  static Value size(Arguments args) {
    return args.countIn(1, 2)
            && args.get(0) instanceof Str list
            && args.get(1, SEPARATORS) instanceof Str separators
        ? Value.of(items(list.value(), separators.value(), args.evaluation).size())
        : ERROR;
  }

  private static Value[] pairArguments(Arguments args) {
    return args.countIn(2, 3)
        ? new Value[] {args.get(0), args.get(1), args.get(2, SEPARATORS)}
        : new Value[] {ERROR};
  }

  private static boolean areStringsOrUndefined(Value[] values) {
    for (Value value : values) {
      if (!(value instanceof Str) && value != UNDEFINED) {
        return false;
      }
    }
    return true;
  }

  static Value member(Arguments args, boolean ignoreCase) {
    return contains(args, ignoreCase, false);
  }

  static Value subset(Arguments args, boolean ignoreCase) {
    return contains(args, ignoreCase, true);
  }

  private static Value contains(Arguments args, boolean ignoreCase, boolean leftIsList) {
    Value[] values = pairArguments(args);
    if (!areStringsOrUndefined(values)) {
      return ERROR;
    } else if (values[0] == UNDEFINED && values[1] == UNDEFINED) {
      return UNDEFINED;
    }
    String left = values[0].string().orElse("");
    String separators = values[2].string().orElse(", ");
    List<String> among = items(values[1].string().orElse(""), separators, args.evaluation);
    List<String> sought = leftIsList ? items(left, separators, args.evaluation) : List.of(left);
    if (ignoreCase) {
      among = lowerCase(among);
      sought = lowerCase(sought);
    }
    if (sought.isEmpty()) {
      return Value.of(left.isEmpty());
    }
    return Value.of(
        leftIsList ? new HashSet<>(among).containsAll(sought) : among.contains(sought.get(0)));
  }

  private static List<String> lowerCase(List<String> items) {
    List<String> lower = new ArrayList<>(items.size());
    for (String item : items) {
      lower.add(Ascii.lower(item));
    }
    return lower;
  }

  /** Unlike its kin, this does not trim the items. */
  static Value intersect(Arguments args) {
    Value[] values = pairArguments(args);
    if (!(values[0] instanceof Str a
        && values[1] instanceof Str b
        && values[2] instanceof Str by)) {
      return Arguments.exceptional(values);
    }
    String separators = by.value().isEmpty() ? ", " : by.value();
    return Value.of(
        !Collections.disjoint(
            new HashSet<>(items(a.value(), separators, false, args.evaluation)),
            items(b.value(), separators, false, args.evaluation)));
  }

  /** The sum, average, least or greatest: an integer if every item is written as one. */
  static Value aggregate(String name, Arguments args) {
    if (!(args.countIn(1, 2)
        && args.get(0) instanceof Str list
        && args.get(1, SEPARATORS) instanceof Str separators)) {
      return ERROR;
    }
    List<String> items = items(list.value(), separators.value(), args.evaluation);
    boolean least = name.endsWith("min");
    boolean extreme = least || name.endsWith("max");
    if (items.isEmpty()) {
      return extreme ? UNDEFINED : Value.of(0.0);
    }
    double result = extreme ? Double.NaN : 0;
    boolean whole = true;
    for (String item : items) {
      if (!(NumberFunctions.toReal(Value.of(item), args.evaluation) instanceof Value.Real number)) {
        return ERROR;
      }
      whole &= item.chars().allMatch(c -> Ascii.isDigit(c) || c == '-' || c == '+');
      double next = number.value();
      if (!extreme) {
        result += next;
      } else if (Double.isNaN(result) || (least ? next < result : next > result)) {
        result = next;
      }
    }
    result /= name.endsWith("avg") ? items.size() : 1;
    return whole ? Value.of(Operators.truncate(result)) : Value.of(result);
  }

  /** Only a separator that repeats, and is not a blank, has an empty item between its two uses. */
  static Value split(Arguments args) {
    if (!(args.countIn(1, 2)
        && args.get(0) instanceof Str string
        && args.get(1, SEPARATORS_OF_SPLIT) instanceof Str separators)) {
      return ERROR;
    }
    String text = string.value();
    payForScan(text, separators.value(), args.evaluation);
    List<Value> items = new ArrayList<>();
    int start = 0;
    int lastSeparator = -1;
    for (int i = 0; i < text.length() && items.size() <= Limits.LIST_SIZE; i++) {
      char c = text.charAt(i);
      if (separators.value().indexOf(c) < 0) {
        lastSeparator = -1;
        continue;
      }
      if (i > start || c == lastSeparator) {
        items.add(Value.of(text.substring(start, i)));
      }
      lastSeparator = Ascii.isSpace(c) ? lastSeparator : c;
      start = i + 1;
    }
    if (start < text.length()) {
      items.add(Value.of(text.substring(start)));
    }
    return args.evaluation.list(items);
  }

  /** With no {@code @}, a user's name is all user and a slot's name is all machine. */
  static Value splitAtSign(Arguments args, boolean isUser) {
    if (!(args.only() instanceof Str name)) {
      return ERROR;
    }
    String text = name.value();
    int at = text.indexOf('@');
    String before = at >= 0 ? text.substring(0, at) : isUser ? text : "";
    String after = at < 0 && isUser ? "" : text.substring(at + 1);
    return args.evaluation.list(List.of(Value.of(before), Value.of(after)));
  }
}
