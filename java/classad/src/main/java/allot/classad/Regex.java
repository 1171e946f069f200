package allot.classad;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A compiled regular expression, whose work is charged to the evaluation as it is done. The charge
 * is the same whether or not the pattern was cached, so that results repeat.
 */
final class Regex {
  private static final int CACHED_PATTERNS = 64;
  private static final int CHARACTERS_PER_LEVEL = 8;
  private static final int STEPS_TO_COMPILE = 200;
  private static final int STEPS_TO_COMPILE_A_CHARACTER = 16;
  private static final Map<String, Regex> CACHE = new ConcurrentHashMap<>();

  private final String source;
  private final String options;
  private final Pattern pattern;
  private final int size;

  private Regex(String source, String options, RegexTranslator translator) {
    this.source = source;
    this.options = options;
    this.pattern = Pattern.compile(translator.text());
    this.size = translator.size();
  }

  /** Null if the pattern is wrong. */
  static @Nullable Regex compile(String source, String options, Evaluation evaluation) {
    String key = options.isEmpty() ? source : options + '\0' + source;
    Regex regex = CACHE.get(key);
    if (regex != null && regex.options.equals(options)) {
      admit(key, regex.size, evaluation);
      return regex;
    }
    RegexTranslator translator = new RegexTranslator(source, options, "\\z");
    admit(key, translator.size(), evaluation);
    try {
      regex = new Regex(source, options, translator);
    } catch (PatternSyntaxException e) {
      // A failure is not cached, so each one is paid for.
      evaluation.spend(10 * STEPS_TO_COMPILE + compileCost(translator.size()));
      return null;
    }
    if (CACHE.size() >= CACHED_PATTERNS) {
      CACHE.clear();
    }
    CACHE.put(key, regex);
    return regex;
  }

  private static void admit(String key, int size, Evaluation evaluation) {
    // RE2 recurses along a pattern, both to compile it and to match it.
    evaluation.reserveLevels(size / CHARACTERS_PER_LEVEL);
    evaluation.spendOnce(key, compileCost(size));
  }

  private static long compileCost(int size) {
    return STEPS_TO_COMPILE + (long) size * STEPS_TO_COMPILE_A_CHARACTER;
  }

  boolean isFoundIn(String subject, Evaluation evaluation) {
    return matcher(Bytes.spread(subject), evaluation).find();
  }

  /** Whether there is a match that is not empty. */
  boolean coversPartOf(String subject, Evaluation evaluation) {
    Matcher matcher = matcher(Bytes.spread(subject), evaluation);
    while (matcher.find()) {
      if (matcher.end() > matcher.start()) {
        return true;
      }
    }
    return false;
  }

  Matcher matcher(String bytes, Evaluation evaluation) {
    Pattern compiled = pattern;
    if (bytes.endsWith("\n")) {
      // PCRE's $ also matches before a final newline, which RE2 cannot say in general.
      String end = bytes.indexOf('\n') == bytes.length() - 1 ? "(?m:$)" : "(?:\\n?\\z)";
      evaluation.spend(compileCost(size));
      compiled = Pattern.compile(new RegexTranslator(source, options, end).text());
    }
    // Each character may advance every instruction, and each of those may copy every group.
    int stepsPerCharacter = 1 + size * (4 + pattern.groupCount() / 8) / 16;
    evaluation.spend(4L + stepsPerCharacter);
    return compiled.matcher(new MeteredText(bytes, stepsPerCharacter, evaluation));
  }

  /** A subject that charges for each character read, however often RE2 comes back to it. */
  private record MeteredText(String text, int stepsPerCharacter, Evaluation evaluation)
      implements CharSequence {
    @Override
    public int length() {
      return text.length();
    }

    @Override
    public char charAt(int index) {
      evaluation.spend(stepsPerCharacter);
      return text.charAt(index);
    }

    @Override
    public CharSequence subSequence(int start, int end) {
      return text.substring(start, end);
    }

    @Override
    public String toString() {
      return text;
    }
  }
}
