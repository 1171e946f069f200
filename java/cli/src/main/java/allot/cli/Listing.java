package allot.cli;

import allot.classad.Expr;
import allot.classad.SyntaxException;
import allot.cli.client.Session;
import allot.cli.view.AdText;
import allot.cli.view.AdView;
import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import java.util.function.Function;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The options of every command that lists ads: which ones, and in what form. */
final class Listing {
  static final String SYNOPSIS = "[--long | --json | --af EXPR...] [--constraint EXPR]";

  private static final String STYLE_OPTION = "--af-style";

  @Option(
      names = {"--long", "-long", "-l"},
      description = "Print every attribute, one to a line.")
  private boolean longForm;

  @Option(
      names = {"--json", "-json"},
      description = "Print one JSON array of ads.")
  private boolean json;

  @Option(
      names = {"--af", "-af", "-autoformat"},
      arity = "1..*",
      paramLabel = "EXPR",
      description =
          "Print these attributes or expressions, one ad to a line. -af:h adds headings; the other"
              + " letters are l (labels), t (tabs), a comma, and V (quoted strings).")
  private List<String> columnTexts = new ArrayList<>();

  @Option(names = STYLE_OPTION, hidden = true)
  private String style = "";

  @Option(
      names = {"--constraint", "-constraint", "-const"},
      paramLabel = "EXPR",
      description = "List only the ads in which this is true.")
  private List<String> constraintTexts = new ArrayList<>();

  private List<Expr> columns = List.of();
  private List<Expr> constraints = List.of();

  /** Turns HTCondor's {@code -af:h} into two options that picocli can read. */
  static final class StyleSuffix implements IParameterPreprocessor {
    @Override
    @SuppressWarnings("JdkObsolete") // picocli chose Stack
    public boolean preprocess(
        Stack<String> arguments, CommandSpec command, ArgSpec unused, Map<String, Object> info) {
      for (int i = arguments.size() - 1; i >= 0; i--) {
        String[] parts = arguments.get(i).split(":", 2);
        if (parts.length == 2 && List.of("--af", "-af", "-autoformat").contains(parts[0])) {
          arguments.set(i, STYLE_OPTION + "=" + parts[1]);
          arguments.add(i, "--af");
        }
      }
      return false;
    }
  }

  /** Reads the expressions. It comes first, so that a mistyped one starts no agent. */
  void check(Session session) throws IOException, InputException {
    if (!columnTexts.isEmpty() && (longForm || json)) {
      throw new InputException("--af cannot go with --long or --json; choose one");
    }
    for (int i = 0; i < style.length(); i++) {
      char letter = style.charAt(i);
      if (AdText.STYLE_LETTERS.indexOf(letter) < 0) {
        throw new InputException(
            Place.of("-af:" + style), "the letters are h, l, t, V and a comma, not " + letter);
      }
    }
    columns = parse("--af", columnTexts);
    constraints = parse("--constraint", constraintTexts);
    if (!columns.isEmpty() || !constraints.isEmpty()) {
      session.useCallersTimeZone();
    }
  }

  static List<Expr> parse(String option, List<String> texts) throws InputException {
    List<Expr> exprs = new ArrayList<>();
    for (String text : texts) {
      try {
        exprs.add(Expr.parse(text));
      } catch (SyntaxException e) {
        throw new InputException(
            Place.of(option + " " + Text.quoted(text)), Complaints.describe(e));
      }
    }
    return exprs;
  }

  boolean admits(AdView ad) {
    return constraints.stream().allMatch(constraint -> ad.evaluate(constraint).isTrue());
  }

  /** The ads that meet the constraints, in the form asked for, or else in the command's table. */
  List<String> render(List<AdView> ads, Function<List<AdView>, List<String>> table)
      throws IOException {
    List<AdView> shown = ads.stream().filter(this::admits).toList();
    if (json) {
      return List.of(AdJson.array(shown));
    }
    return isTable() ? table.apply(shown) : asText(shown);
  }

  private List<String> asText(List<AdView> ads) {
    return longForm ? AdText.longForm(ads) : AdText.values(ads, columns, style);
  }

  boolean isTable() {
    return !json && !longForm && columns.isEmpty();
  }

  boolean isFiltered() {
    return !constraints.isEmpty();
  }

  /** Prints some ads of a list that is too long to hold. {@link #endParts} follows the last. */
  void printPart(List<AdView> ads, boolean first, PrintWriter out) throws IOException {
    if (json) {
      String array = AdJson.array(ads);
      out.append(first ? '[' : ',').append(array, 1, array.length() - " ]".length());
    } else {
      int headings = !first && style.contains("h") ? 1 : 0;
      asText(ads).stream().skip(headings).forEach(line -> out.append(line).append('\n'));
    }
    out.flush();
  }

  void endParts(boolean none, PrintWriter out) {
    if (json) {
      out.println(none ? "[]" : " ]");
    }
  }
}
