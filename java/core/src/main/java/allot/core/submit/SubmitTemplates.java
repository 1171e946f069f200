package allot.core.submit;

import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.core.ByName;
import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.core.config.Line;
import allot.core.config.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The texts of {@code SUBMIT_TEMPLATE_<Name>}, which {@code use template : NAME} inserts. */
public record SubmitTemplates(Map<String, String> texts) {
  private static final Pattern USE = Pattern.compile("(?s)(\\w+)\\s*(?:\\((.*)\\))?");

  /** {@code $(1)}, {@code $(1:default)}, {@code $(1?)}, {@code $(2+)} or {@code $(0#)}. */
  private static final Pattern PARAMETER =
      Pattern.compile("\\$\\((\\d{1,4})([?+#]?)(?::((?:[^()]|\\([^()]*+\\))*+))?\\)");

  public SubmitTemplates {
    texts = ByName.copyOf(texts);
  }

  /** A list of ads, each with a {@code Name} and a {@code Text}. */
  public Expr toAds() {
    List<Expr> ads = new ArrayList<>();
    texts.forEach(
        (name, text) ->
            ads.add(
                new Expr.AdLiteral(ClassAd.builder().put("Name", name).put("Text", text).build())));
    return new Expr.ListLiteral(ads);
  }

  /**
   * The lines for one {@code NAME} or {@code NAME(ARGUMENT, ...)}, all with the place of its use.
   */
  List<Line> lines(String use, Place place) throws InputException {
    Matcher parts = USE.matcher(use);
    String text = parts.matches() ? texts.get(parts.group(1)) : null;
    if (text == null) {
      throw place.error(
          Text.quoted(use)
              + " is not a template; "
              + (texts.isEmpty()
                  ? "the agent's configuration lists none in SUBMIT_TEMPLATE_NAMES"
                  : "this machine has " + String.join(", ", texts.keySet())));
    }
    String all = parts.group(2) == null ? "" : Words.trim(parts.group(2));
    List<String> arguments = all.isEmpty() ? List.of() : Words.splitOutsideBrackets(all, ',');
    StringBuilder filled = new StringBuilder();
    Matcher parameter = PARAMETER.matcher(text);
    while (parameter.find()) {
      parameter.appendReplacement(filled, Matcher.quoteReplacement(value(parameter, arguments)));
      if (filled.length() > SubmitLimits.MAX_AD_CHARACTERS) {
        throw place.error("the template's arguments are too long; keep long data in a file");
      }
    }
    List<Line> lines = new ArrayList<>(Line.split(parameter.appendTail(filled).toString(), ""));
    lines.replaceAll(line -> new Line(line.text(), place));
    return lines;
  }

  private static String value(Matcher parameter, List<String> arguments) {
    int number = Integer.parseInt(parameter.group(1));
    String form = parameter.group(2);
    if (number == 0 && form.equals("#")) {
      return Integer.toString(arguments.size());
    }
    int from = Math.min(Math.max(0, number - 1), arguments.size());
    boolean rest = number == 0 || form.equals("+") || form.equals("#");
    int to = rest ? arguments.size() : Math.min(from + 1, arguments.size());
    String value = String.join(", ", arguments.subList(from, to));
    if (form.equals("?")) {
      return value.isEmpty() ? "0" : "1";
    }
    return value.isEmpty() && parameter.group(3) != null ? parameter.group(3) : value;
  }
}
