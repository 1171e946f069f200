package allot.core.config;

import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Turns {@code use CATEGORY : NAME(arguments), ...} into the lines that it stands for. */
final class Templates {
  private Templates() {}

  /**
   * One template with its arguments filled in. Every line has the place of the {@code use}.
   *
   * @param defaultsOnly whether it must leave alone what has been assigned already
   */
  record Use(List<Line> lines, boolean defaultsOnly) {}

  /** An empty name asks about the category alone. */
  static boolean exists(String category, String name) {
    Map<String, Template> templates = TemplateCatalog.CATEGORIES.get(category);
    return templates != null && (name.isEmpty() || templates.containsKey(name));
  }

  static List<Use> parse(String category, Line list) throws InputException {
    Place place = list.place();
    Map<String, Template> templates = TemplateCatalog.CATEGORIES.get(category);
    if (templates == null) {
      throw place.error(
          Text.quoted(category)
              + " is not a category of templates; use one of "
              + String.join(", ", TemplateCatalog.CATEGORIES.keySet()));
    }
    List<Use> uses = new ArrayList<>();
    String rest = list.text();
    while (!rest.isEmpty() && !rest.startsWith("#") && uses.size() <= ConfigLimits.SOURCES) {
      int end = Words.endOfWord(rest, 0);
      String name = end == 0 ? rest : rest.substring(0, end);
      Template template = templates.get(name);
      if (template == null) {
        String cure =
            NearMiss.suggestion(templates.keySet(), name)
                .orElse("use one of " + String.join(", ", templates.keySet()));
        throw place.error(Text.quoted(name) + " is not a template in " + category + "; " + cure);
      }
      rest = Words.trim(rest.substring(end));
      int close = rest.startsWith("(") ? Words.closing(rest, 0) : -1;
      if (rest.startsWith("(") && close < 0) {
        throw place.error("the ( after " + name + " is not closed; add a )");
      }
      String arguments = close < 0 ? "" : rest.substring(1, close);
      uses.add(use(category, template.fill(name, arguments, place), place));
      rest = Words.trim(rest.substring(close + 1));
      rest = rest.startsWith(",") ? Words.trim(rest.substring(1)) : rest;
    }
    return uses;
  }

  private static Use use(String category, String text, Place place) {
    List<Line> lines = new ArrayList<>(Line.split(text, place.source()));
    lines.replaceAll(line -> new Line(line.text(), place));
    return new Use(lines, category.equalsIgnoreCase("ALLOT"));
  }
}
