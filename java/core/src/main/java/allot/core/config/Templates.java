package allot.core.config;

import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Turns {@code use CATEGORY : NAME(arguments), ...} into the lines that it stands for. */
public final class Templates {
  private Templates() {}

  /**
   * One template with its arguments filled in. Every line has the place of the {@code use}.
   *
   * @param yieldsTo which earlier assignments it must leave alone
   */
  record Use(List<Line> lines, Predicate<Definition> yieldsTo) {}

  /** An empty name asks about the category alone. */
  static boolean exists(String category, String name) {
    Map<String, Template> templates = TemplateCatalog.CATEGORIES.get(category);
    return templates != null && (name.isEmpty() || templates.containsKey(name));
  }

  /** What a {@code use} of one template, with no arguments, stands for. */
  public static String text(String category, String name, Place place) throws InputException {
    return template(category, name, place).fill(name, "", place);
  }

  private static Template template(String category, String name, Place place)
      throws InputException {
    Map<String, Template> templates = category(category, place);
    Template template = templates.get(name);
    if (template == null) {
      String cure =
          NearMiss.suggestion(templates.keySet(), name)
              .orElse("use one of " + String.join(", ", templates.keySet()));
      throw place.error(Text.quoted(name) + " is not a template in " + category + "; " + cure);
    }
    return template;
  }

  private static Map<String, Template> category(String category, Place place)
      throws InputException {
    Map<String, Template> templates = TemplateCatalog.CATEGORIES.get(category);
    if (templates == null) {
      throw place.error(
          Text.quoted(category)
              + " is not a category of templates; use one of "
              + String.join(", ", TemplateCatalog.CATEGORIES.keySet()));
    }
    return templates;
  }

  static List<Use> parse(String category, Line list) throws InputException {
    Place place = list.place();
    category(category, place);
    List<Use> uses = new ArrayList<>();
    String rest = list.text();
    while (!rest.isEmpty() && !rest.startsWith("#") && uses.size() <= ConfigLimits.SOURCES) {
      int end = Words.endOfWord(rest, 0);
      String name = end == 0 ? rest : rest.substring(0, end);
      Template template = template(category, name, place);
      rest = Words.trim(rest.substring(end));
      int close = rest.startsWith("(") ? Words.closing(rest, 0) : -1;
      if (rest.startsWith("(") && close < 0) {
        throw place.error("the ( after " + name + " is not closed; add a )");
      }
      String arguments = close < 0 ? "" : rest.substring(1, close);
      uses.add(use(template.fill(name, arguments, place), yieldsTo(category, name), place));
      rest = Words.trim(rest.substring(close + 1));
      rest = rest.startsWith(",") ? Words.trim(rest.substring(1)) : rest;
    }
    return uses;
  }

  /** The shipped file uses Defaults, so the others of allot's have to override that one. */
  private static Predicate<Definition> yieldsTo(String category, String name) {
    if (!category.equalsIgnoreCase("ALLOT")) {
      return any -> false;
    }
    return name.equalsIgnoreCase("Defaults") ? Definition::isAssigned : Definition::isHandWritten;
  }

  private static Use use(String text, Predicate<Definition> yieldsTo, Place place) {
    List<Line> lines = new ArrayList<>(Line.split(text, place.source()));
    lines.replaceAll(line -> new Line(line.text(), place));
    return new Use(lines, yieldsTo);
  }
}
