package allot.cli.view;

import allot.classad.Expr;
import allot.classad.Value;
import allot.core.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Ads as condor_status prints them under {@code -long} and {@code -af}. */
public final class AdText {
  /** What may follow {@code -af:}, as in HTCondor. */
  public static final String STYLE_LETTERS = "hlt,V";

  private AdText() {}

  /** Each ad's attributes in order of name, then an empty line. */
  public static List<String> longForm(List<AdView> ads) {
    List<String> lines = new ArrayList<>();
    for (AdView view : ads) {
      Stream<String> attributes = view.ad().toLong().lines().map(Text::printable);
      lines.addAll(attributes.sorted(String.CASE_INSENSITIVE_ORDER).toList());
      lines.add("");
    }
    return lines;
  }

  /**
   * A line for each ad, with the values of some expressions.
   *
   * @param style any of {@link #STYLE_LETTERS}: headings, labels, tabs, commas, quoted strings
   */
  public static List<String> values(List<AdView> ads, List<Expr> exprs, String style) {
    String gap = (style.contains(",") ? "," : "") + (style.contains("t") ? "\t" : " ");
    if (style.contains("h")) {
      Table<AdView> table = new Table<>(ads);
      exprs.forEach(expr -> table.left(expr.toString(), ad -> cell(ad, expr, style)));
      return table.lines(gap);
    }
    return ads.stream()
        .map(ad -> String.join(gap, exprs.stream().map(expr -> cell(ad, expr, style)).toList()))
        .toList();
  }

  private static String cell(AdView ad, Expr expr, String style) {
    Value value = ad.evaluate(expr);
    boolean bare = !style.contains("V");
    String shown =
        bare && value instanceof Value.Str text ? text.value() : Expr.of(value).toString();
    String cell = Text.printable(style.contains("l") ? expr + " = " + shown : shown);
    RenderBudget.spend(cell.length() + 1L);
    return cell;
  }
}
