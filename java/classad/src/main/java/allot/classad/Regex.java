package allot.classad;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A compiled regular expression, whose work is charged to the evaluation before it is done. The
 * charge is the same whether or not the pattern was cached, so that results repeat.
 */
final class Regex {
  private static final int CACHED_PATTERNS = 64;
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

  /** Null if the pattern is wrong, or needs backtracking. */
  static @Nullable Regex compile(String source, String options, Evaluation evaluation) {
    String key = options.isEmpty() ? source : options + '\0' + source;
    Regex regex = CACHE.get(key);
    if (regex != null && regex.options.equals(options)) {
      evaluation.spendOnce(key, compileCost(regex.size));
      return regex;
    }
    RegexTranslator translator = new RegexTranslator(source, options, "\\z");
    evaluation.spendOnce(key, compileCost(translator.size()));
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

  private static long compileCost(int size) {
    return STEPS_TO_COMPILE + (long) size * STEPS_TO_COMPILE_A_CHARACTER;
  }

  boolean isFoundIn(String subject, Evaluation evaluation) {
    String bytes = Bytes.spread(subject);
    evaluation.spend(scanCost(bytes.length()));
    return matcher(bytes, evaluation).find();
  }

  Matcher matcher(String bytes, Evaluation evaluation) {
    if (!bytes.endsWith("\n")) {
      return pattern.matcher(bytes);
    }
    // PCRE's $ also matches before a final newline, which RE2 cannot say in general.
    String end = bytes.indexOf('\n') == bytes.length() - 1 ? "(?m:$)" : "(?:\\n?\\z)";
    evaluation.spend(compileCost(size));
    return Pattern.compile(new RegexTranslator(source, options, end).text()).matcher(bytes);
  }

  /** Finds the next match. RE2 scans once more to fill in the groups, and each costs it a copy. */
  boolean findFrom(Matcher matcher, int start, int length, Evaluation evaluation) {
    evaluation.spend(scanCost(length - start) * (1 + matcher.groupCount()));
    return matcher.find(start);
  }

  private long scanCost(int length) {
    return 4 + (length + 1L) * (size + 4) / 4;
  }
}
