package allot.classad;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Makes expressions in the old syntax from a seed. Operands mostly have the type that is wanted, so
 * that results are not all errors, and now and then any type at all.
 */
final class ExpressionGenerator {
  static final String MY =
      """
      [Cpus = 8; Memory = 16384; Load = 0.75; Name = "slot1@n1"; Both = "mine"; Yes = true;
       Hole = undefined; Bad = 1/0; Twice = Cpus * 2; Ask = RequestCpus; Theirs = TARGET.Both;
       Sizes = {1, 4, Cpus, 2.5}; Users = "ana, Bo,cy"; Devices = {G0, G1};
       G0 = [Id = "GPU-0"; Cap = 7.5]; G1 = [Id = "GPU-1"; Cap = 9; Ecc = true; Room = Cpus]]""";
  static final String TARGET =
      """
      [RequestCpus = 4; Both = "theirs"; Hole = 5; Half = TARGET.Memory / 2; Loose = Cpus - 1;
       Owner = "ana"; Back = TARGET.Ask; Need = Cap >= 8; Wants = {"a", Owner}; In = [x = Owner]]""";

  private static final String[] INTEGERS =
      words("0 1 2 3 4 7 10 63 64 100 128 1000 86461 -1 -2 -5 -128 2147483648 9223372036854775807");
  private static final String[] REALS = words("0.0 0.5 1.0 2.5 -2.5 3.7 0.1 1e10 1e-9 1e308 .25");
  private static final String[] STRINGS =
      ("|a|A|abc|ABC|b|a b| a |a,b|a, b,,c|b;a:c|,|12|-3|3.7|1e3|42abc|0x1F|inf|true|FALSE|1,2,4"
              + "|1, 2.5|3;-4|1.9|1.10|1.02|el9|007|ana|ana@x.org|slot1@a@b|größe|it's|x\\\"y|1 + 2"
              + "|Cpus|A=1 B=2|A=1;b=x y|node42|a\\b|'a b' c")
          .split("\\|", -1);
  private static final String[] NAMES =
      words(
          "Cpus memory Load Name Both Yes Hole Bad Twice Ask Theirs Sizes Users RequestCpus Half"
              + " Loose Owner Back Wants Nowhere");
  private static final String[] REGEX_ATOMS =
      words(
          "a b A . \\d \\w \\s \\S [a-c] [^a] [[:alpha:]] (a|b) (\\d+) ([a-z]) (?:ab) , @ ö \\x61"
              + " \\. []a] \\h \\b");
  private static final String[] OPERATORS =
      words("+ - * / % < <= > >= == != =?= =!= is isnt && || & | ^ << >> >>> ?:");

  /** Each function's parameters, as the letters that {@link #argument} knows. */
  private static final String[] NUMBER_FUNCTIONS =
      words(
          "int:a real:a floor:a ceiling:n ceil:n round:a pow:nn quantize:nn quantize:nl min:l max:l"
              + " sum:l avg:l size:s size:l size:d strcmp:ss stricmp:ss versioncmp:ss debug:n"
              + " stringListSize:s stringListSize:sp stringListSum:s stringListAvg:sp"
              + " stringListMin:s stringListMax:s countMatches:xD ifThenElse:bnn eval:s getYear:t"
              + " getMonth:t getDayOfYear:t getDayOfMonth:t getDayOfWeek:t getDays:t getHours:t"
              + " getMinutes:t getSeconds:t int:t");

  private static final String[] BOOLEAN_FUNCTIONS =
      words(
          "bool:a isUndefined:a isError:a isString:a isInteger:a isReal:a isBoolean:a isList:a"
              + " isClassAd:a isAbstime:t isReltime:t member:al identicalMember:al anyCompare:cla"
              + " allCompare:cla stringListMember:ss stringListMember:ssp stringListIMember:ss"
              + " stringListSubsetMatch:ss stringListISubsetMatch:ssp stringListsIntersect:ss"
              + " stringListsIntersect:ssp stringList_regexpMember:rs stringList_regexpMember:rspo"
              + " regexp:rs regexp:rso regexpMember:rL regexpMember:rLo versionGE:ss versionGT:ss"
              + " versionLE:ss versionLT:ss versionEQ:ss version_in_range:sss unresolved:Nr");
  private static final String[] STRING_FUNCTIONS =
      words(
          "string:a string:t strcat:aa strcat:sss join:pl join:L join:paa substr:sn substr:snn"
              + " toUpper:a toLower:s interval:n regexps:rsR regexps:rsRo replace:rsR"
              + " replaceAll:rsR replaceAll:rsRo unparse:N unresolved:N formatTime:Tf formatTime:T"
              + " listToArgs:L listToArgs:Lv envV1ToV2:s mergeEnvironment:ss userMap:ss"
              + " userMap:sssa ifThenElse:ass");
  private static final String[] LIST_FUNCTIONS =
      words(
          "split:s split:sp splitUserName:s splitSlotName:s argsToList:s argsToList:sv"
              + " evalInEachContext:xD");

  private final Random random;

  ExpressionGenerator(long seed) {
    random = new Random(seed);
  }

  /** One in twenty has a character changed, to compare what the parsers refuse. */
  String next() {
    String text = any(1 + random.nextInt(3));
    if (!oneIn(20) || !text.chars().allMatch(c -> c < 0x80)) {
      return text;
    }
    int at = random.nextInt(text.length());
    return text.substring(0, at)
        + pick(" ", "", "(", ")", ",", ";", ".", "-", "?", ":", "=", "\"", "'", "0", "e", "[", "}")
        + text.substring(at + random.nextInt(2));
  }

  private String any(int depth) {
    return switch (random.nextInt(16)) {
      case 0, 1, 2 -> number(depth);
      case 3, 4, 5 -> string(depth);
      case 6, 7, 8 -> condition(depth);
      case 9 -> list(depth, 'a');
      case 10 -> depth > 0 ? any(depth - 1) + " " + pick(OPERATORS) + " " + any(depth - 1) : name();
      case 11 -> depth > 0 ? pick("-", "+", "!", "~") + any(depth - 1) : pick("undefined", "error");
      case 12 -> depth > 0 ? any(depth - 1) + " ? " + any(depth - 1) + " : " + any(0) : name();
      case 13 -> depth > 0 ? access(depth - 1) : name();
      case 14 -> depth > 0 ? pick(time(), ad(), "splitTime(" + time() + ")") : ad();
      default -> depth > 0 ? "(" + any(depth - 1) + ")" : name();
    };
  }

  private String number(int depth) {
    if (depth <= 0) {
      return pick(pick(INTEGERS), pick(INTEGERS), pick(REALS), pick("Cpus", "Load", "Half"));
    }
    return oneIn(3)
        ? argument('n', depth - 1) + " " + pick("+", "-", "*", "/", "%", ">>") + " " + number(0)
        : call(NUMBER_FUNCTIONS, depth);
  }

  private String condition(int depth) {
    if (depth <= 0) {
      return pick("true", "false", "TRUE", "Yes", "undefined");
    }
    char type = "nsb".charAt(random.nextInt(3));
    String operator = type == 'b' ? pick("&&", "||") : pick("<", "<=", "==", "!=", "=?=", ">");
    return oneIn(3)
        ? argument(type, depth - 1) + " " + operator + " " + argument(type, depth - 1)
        : call(BOOLEAN_FUNCTIONS, depth);
  }

  private String string(int depth) {
    return depth <= 0 ? quote(pick(STRINGS)) : call(STRING_FUNCTIONS, depth);
  }

  private String list(int depth, char elementType) {
    if (depth > 0 && oneIn(2)) {
      return call(LIST_FUNCTIONS, depth);
    }
    List<String> elements = new ArrayList<>();
    for (int i = random.nextInt(4); i > 0; i--) {
      elements.add(depth < 0 ? pick(INTEGERS) : argument(elementType, depth - 1));
    }
    return "{" + String.join(", ", elements) + "}";
  }

  private String access(int depth) {
    return switch (random.nextInt(4)) {
      case 0 -> list(depth, 'a') + "[" + (oneIn(4) ? any(0) : random.nextInt(3)) + "]";
      case 1 -> ad() + "[" + quote(pick("x", "Cap", "Cpus", "y")) + "]";
      default -> pick(ad(), ad(), "Devices") + "." + pick("x", "y", "n.z", "Id", "Cpus", "Room");
    };
  }

  private String ad() {
    return oneIn(2)
        ? pick("G0", "G1", "TARGET.In", "[]")
        : "[x = %s; y = %s + 1; n = [z = %s]]"
            .formatted(name(), pick("x", "Cpus", "self.x"), pick("y", "parent.x", "MY.x", name()));
  }

  private String name() {
    return pick("", "", "", "MY.", "TARGET.", "target.") + pick(NAMES);
  }

  private String time() {
    String relative = "relTime(" + pick("5", "-65", "90061", "3600", "2.5", "0") + ")";
    return switch (random.nextInt(6)) {
      case 0 -> absoluteTime() + pick(" + ", " - ", " < ") + pick(relative, absoluteTime());
      case 1 -> relative + pick(" + ", " - ", " == ", " * ") + pick(relative, "2", "1.5");
      case 2 -> relative;
      default -> absoluteTime();
    };
  }

  private String absoluteTime() {
    return "absTime(" + random.nextInt(2_000_000_000) + pick("", ", 3600", ", -19800") + ")";
  }

  private String regex() {
    StringBuilder pattern = new StringBuilder(pick("", "", "", "^", "(?i)"));
    for (int i = random.nextInt(3); i >= 0; i--) {
      String atom = pick(REGEX_ATOMS);
      String repeat = pick("", "", "", "+", "*", "?", "+?", "{2}", "{1,2}", "{,2}");
      pattern.append(atom).append(atom.equals("\\b") ? "" : repeat).append(oneIn(12) ? "|" : "");
    }
    return quote(pattern + pick("", "", "", "$"));
  }

  private String call(String[] signatures, int depth) {
    String[] signature = pick(signatures).split(":");
    List<String> arguments = new ArrayList<>();
    for (char type : signature[1].toCharArray()) {
      arguments.add(argument(type, depth - 1));
    }
    if (oneIn(60)) {
      arguments.add(any(0));
    } else if (oneIn(60) && !signature[0].equals("formatTime")) {
      arguments.remove(0);
    }
    return signature[0] + "(" + String.join(", ", arguments) + ")";
  }

  private String argument(char type, int mostDepth) {
    int depth = mostDepth <= 0 ? mostDepth : random.nextInt(mostDepth + 1);
    if (oneIn(8) && "xT".indexOf(type) < 0) {
      return oneIn(2) ? pick("undefined", "error") : any(Math.min(depth, 0));
    }
    return switch (type) {
      case 'n' -> number(depth);
      case 's' -> string(depth);
      case 'b' -> condition(depth);
      case 'l' -> list(depth, 'n');
      case 'L' -> list(depth, 's');
      case 'd' -> ad();
      case 'D' -> pick("Devices", "MY.Devices", "{G1, 3, Nowhere, [Cap = 8]}");
      case 'x' -> pick("Cap > 8", "Need", "TARGET.Need", "Ecc", "(Id)", "Cap + RequestCpus", "Yes");
      case 't' -> time();
      case 'T' -> pick(absoluteTime(), String.valueOf(random.nextInt(2_000_000_000)));
      case 'f' -> quote(pick("%F %T", "%a %b %e %y", "%j %U %V %W %u %w", "%I%p %-d %k", "%D %%"));
      case 'r' -> regex();
      case 'R' -> quote(pick("", "-", "<\\0>", "\\1", "\\2\\1", "$1"));
      case 'o' -> quote(pick("i", "", "m", "s", "x", "f", "g", "fg", "I"));
      case 'p' -> quote(pick(",", ";", ":;", " ", "", "@."));
      case 'c' -> quote(pick("<", "<=", "==", "!=", ">", ">=", "is", "isnt"));
      case 'v' -> pick("1", "2");
      case 'N' -> pick(NAMES);
      default -> any(depth);
    };
  }

  private boolean oneIn(int chances) {
    return random.nextInt(chances) == 0;
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static String quote(String text) {
    return '"' + text + '"';
  }

  private static String[] words(String text) {
    return text.split(" ");
  }
}
