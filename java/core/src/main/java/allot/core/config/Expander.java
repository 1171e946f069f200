package allot.core.config;

import allot.core.InputException;
import allot.core.Place;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Replaces {@code $(NAME)} and {@code $FUNCTION(...)}. All its calls share one budget of steps. */
public final class Expander {
  /** What following one reference costs, in characters. */
  private static final int REFERENCE_STEPS = 16;

  private final Macros macros;
  private final MacroFunctions functions;
  private final List<String> open = new ArrayList<>();
  private final long maxSteps;
  private int depth;
  private long steps;

  public Expander(Macros macros) {
    this(macros, ConfigLimits.STEPS);
  }

  public Expander(Macros macros, long maxSteps) {
    this.maxSteps = maxSteps;
    this.macros = macros;
    this.functions = new MacroFunctions(this, macros);
  }

  /** The macro's expanded text, which may be empty, or null if nothing has assigned it. */
  public @Nullable String value(String name) throws InputException {
    Line macro = macros.find(name);
    return macro == null ? null : follow(name, macro);
  }

  private String follow(String name, Line macro) throws InputException {
    for (int i = 0; i < open.size(); i++) {
      if (open.get(i).equalsIgnoreCase(name)) {
        String circle = String.join(" -> ", open.subList(i, open.size())) + " -> " + name;
        throw new InputException(
            macro.place(),
            "%s is defined by way of itself (%s); give one of these a plain value"
                .formatted(name, circle));
      }
    }
    open.add(name);
    try {
      return expand(macro.text(), macro.place());
    } finally {
      open.remove(open.size() - 1);
    }
  }

  public String expand(String text, Place place) throws InputException {
    charge(text.length() + REFERENCE_STEPS, place);
    if (text.indexOf('$') < 0) {
      return text;
    }
    if (depth == ConfigLimits.MACRO_DEPTH) {
      throw place.error(
          "macros are nested more than " + ConfigLimits.MACRO_DEPTH + " deep; shorten the chain");
    }
    depth++;
    try {
      return replaceReferences(text, place);
    } finally {
      depth--;
    }
  }

  /** A new value for a macro, with its references to itself replaced by the unexpanded old one. */
  public String withEarlierValue(String name, Line value, String earlier) throws InputException {
    String text = value.text();
    requireShort(text.length(), value.place());
    int at = text.indexOf("$(");
    while (at >= 0) {
      int end = at + 2 + name.length();
      boolean self =
          text.regionMatches(true, at + 2, name, 0, name.length())
              && (text.startsWith(")", end) || text.startsWith(":", end))
              && !text.startsWith("$$(", at - 1);
      int close = self ? closing(text, at + 1, value.place()) : -1;
      if (close >= 0) {
        String fallback = close > end ? text.substring(end + 1, close) : "";
        text =
            text.substring(0, at)
                + (earlier.isEmpty() ? fallback : earlier)
                + text.substring(close + 1);
        requireShort(text.length(), value.place());
        charge(text.length() / 8, value.place()); // copying costs less than scanning
      }
      at = text.indexOf("$(", at + (close < 0 ? 2 : earlier.length()));
    }
    return text;
  }

  private String replaceReferences(String text, Place place) throws InputException {
    StringBuilder out = new StringBuilder();
    int at = 0;
    for (int dollar = text.indexOf('$'); dollar >= 0; dollar = text.indexOf('$', at)) {
      out.append(text, at, dollar);
      if (text.startsWith("$$", dollar)) { // $$(NAME) is the matchmaker's, and stays
        out.append("$$");
        at = dollar + 2;
        continue;
      }
      int opening = Words.endOfWord(text, dollar + 1);
      int close = text.startsWith("(", opening) ? closing(text, opening, place) : -1;
      String replacement = null;
      if (close >= 0) {
        String function = text.substring(dollar + 1, opening);
        String body = text.substring(opening + 1, close);
        replacement =
            function.isEmpty()
                ? reference(body, place)
                : functions.apply(function, body, place, dollar);
      }
      out.append(replacement == null ? "$" : replacement);
      at = replacement == null ? dollar + 1 : close + 1;
      requireShort(out.length(), place);
    }
    out.append(text, at, text.length());
    requireShort(out.length(), place);
    charge(out.length(), place);
    return out.toString();
  }

  /** The text for {@code $(body)}, or null if that is no reference. */
  private @Nullable String reference(String body, Place place) throws InputException {
    int colon = Words.indexOutsideParentheses(body, ":");
    String name = expand(colon < 0 ? body : body.substring(0, colon), place);
    if (!name.isEmpty() && !Words.isName(name)) {
      return null;
    }
    if (name.equalsIgnoreCase("DOLLAR")) {
      return "$";
    }
    Line macro = macros.find(name);
    if (macro != null && !macro.text().isEmpty()) {
      return follow(name, macro);
    }
    return colon < 0 ? "" : expand(body.substring(colon + 1), place);
  }

  private int closing(String text, int opening, Place place) throws InputException {
    int close = Words.closing(text, opening);
    charge((close < 0 ? text.length() : close) - opening, place);
    return close;
  }

  void charge(long work, Place place) throws InputException {
    steps += work;
    if (steps > maxSteps) {
      throw place.error(
          "expanding the macros takes more than "
              + maxSteps
              + " steps; look for macros that each use another several times");
    }
  }

  static void requireShort(int length, Place place) throws InputException {
    if (length > ConfigLimits.VALUE_CHARACTERS) {
      throw place.error(
          "this value is longer than "
              + ConfigLimits.VALUE_CHARACTERS
              + " characters; shorten it, or look for a macro that doubles");
    }
  }
}
