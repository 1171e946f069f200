package allot.cli.view;

import allot.classad.Expr;
import allot.classad.Value;
import allot.core.Text;
import java.util.ArrayList;
import java.util.List;

/** Ads as condor_status prints them under {@code -long} and {@code -af}. */
public final class AdText {
  /** What may follow {@code -af:}, as in HTCondor. */
  public static final String STYLE_LETTERS = "hlt,V";

  private AdText() {}

  /** Each ad's attributes in order of name, then an empty line. */
  public static List<String> longForm(List<AdView> ads) {
    List<String> lines = new ArrayList<>();
    for (AdView view : ads) {
      List<String> ofAd = new ArrayList<>();
      for (String line : view.ad().toLong().split("\n", -1)) {
        if (!line.isEmpty()) {
          ofAd.add(Text.printable(line));
        }
      }
      ofAd.sort(String.CASE_INSENSITIVE_ORDER);
      lines.addAll(ofAd);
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
    Table table = new Table();
    for (Expr expr : exprs) {
      table.left(expr.toString());
    }
    List<String> lines = new ArrayList<>();
    for (AdView ad : ads) {
      List<String> cells = new ArrayList<>();
      for (Expr expr : exprs) {
        String label = style.contains("l") ? expr + " = " : "";
        cells.add(Text.printable(label + show(ad.evaluate(expr), style.contains("V"))));
      }
      table.row(cells);
      lines.add(String.join(gap, cells));
    }
    return style.contains("h") ? table.lines(gap) : lines;
  }

  private static String show(Value value, boolean quoted) {
    return !quoted && value instanceof Value.Str text ? text.value() : Expr.of(value).toString();
  }
}
