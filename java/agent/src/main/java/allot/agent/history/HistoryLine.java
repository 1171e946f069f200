package allot.agent.history;

import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.classad.Syntax;
import allot.classad.SyntaxException;
import allot.classad.Value;
import allot.core.job.JobSelector;
import allot.core.job.Privacy;
import allot.core.job.Privacy.Viewer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A final ad as one line in the new ClassAd syntax. The job's number, owner and time of request
 * come first, so that the agent finds a record without parsing the others.
 */
final class HistoryLine {
  /** So that a few huge requests cannot push everyone's records out. */
  static final int MAX_CHARACTERS = 32 << 10;

  /** No expression as short as this can reach a limit of the parser. */
  private static final int SURELY_PARSES = 64;

  private static final String STARTS = "NumJobStarts";
  private static final List<String> FIRST = List.of("ClusterId", "Owner", "QDate");

  private static final Pattern NUMBER = Pattern.compile("\\[ ClusterId = ([0-9]{1,18});");

  private HistoryLine() {}

  static String of(ClassAd ad) {
    List<String> parts = new ArrayList<>();
    int length = 0;
    for (ClassAd.Attribute attribute : ad.attributes()) {
      if (!FIRST.contains(attribute.name())) {
        String part = part(attribute.name(), attribute.expr());
        parts.add(part);
        length += part.length();
      }
    }
    int omitted = 0;
    if (length > MAX_CHARACTERS) {
      parts.sort(Comparator.comparingInt(String::length));
      for (; length > MAX_CHARACTERS; omitted++) {
        length -= parts.remove(parts.size() - 1).length();
      }
    }
    return start(ad)
        + String.join("", parts)
        + (omitted > 0 ? "; OmittedAttributes = " + omitted : "")
        + " ]";
  }

  /** Finds the line of this try at a job, among those of its other tries. */
  static Predicate<String> ofAttempt(ClassAd ad) {
    String start = start(ad) + ";";
    Expr starts = ad.lookup(STARTS);
    return line ->
        line.startsWith(start)
            && (starts == null || line.replace(" ]", ";").contains(part(STARTS, starts) + ";"));
  }

  /** The start of the job's line, which no other job's shares even if numbers began again. */
  private static String start(ClassAd ad) {
    StringBuilder start = new StringBuilder();
    for (String name : FIRST) {
      Expr value = ad.lookup(name);
      start.append(part(name, value == null ? Expr.of(Value.UNDEFINED) : value));
    }
    return start.replace(0, 1, "[").toString();
  }

  private static String part(String name, Expr value) {
    String text = value.unparse(Syntax.NEW);
    if (!(value instanceof Expr.Literal) && text.length() > SURELY_PARSES) {
      try {
        ClassAd.parse("[a = " + text + "]");
      } catch (SyntaxException e) {
        // Printing can take a user's expression past the parser's limits.
        text = "error";
      }
    }
    return "; " + name + " = " + text;
  }

  /** Of a damaged line nobody can say whose it is, so only that it is damaged is told. */
  static String seenBy(Viewer viewer, String line) {
    if (viewer.administrator()) {
      return line;
    }
    try {
      ClassAd ad = ClassAd.parse(line);
      return viewer.maySeeAllOf(ad) ? line : of(Privacy.redact(ad));
    } catch (SyntaxException e) {
      return "[ damaged";
    }
  }

  /** The lines of these jobs. A damaged one passes, so that the reader can say that it is. */
  static Predicate<String> matching(JobSelector jobs, Viewer viewer, long now) {
    boolean byNumber = jobs.isByNumber();
    return line -> {
      Matcher number = NUMBER.matcher(line);
      if (!number.lookingAt()) {
        return true;
      }
      try {
        return jobs.hasNumber(Long.parseLong(number.group(1)))
            && (byNumber || jobs.matchesApartFromNumber(viewer.view(ClassAd.parse(line)), now));
      } catch (SyntaxException e) {
        return true;
      }
    };
  }
}
