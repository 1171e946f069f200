package allot.cli.view;

import allot.core.Text;
import java.util.ArrayList;
import java.util.List;

/** Text in aligned columns. Every cell is made printable, so any text may go in one. */
final class Table {
  private final List<Boolean> alignedRight = new ArrayList<>();
  private final List<List<String>> rows = new ArrayList<>();

  Table() {
    rows.add(new ArrayList<>());
  }

  Table left(String... headings) {
    return columns(false, headings);
  }

  Table right(String... headings) {
    return columns(true, headings);
  }

  private Table columns(boolean right, String... headings) {
    for (String heading : headings) {
      alignedRight.add(right);
      rows.get(0).add(Text.printable(heading));
    }
    return this;
  }

  void row(List<String> cells) {
    List<String> shown = new ArrayList<>();
    for (String cell : cells) {
      shown.add(Text.printable(cell));
    }
    rows.add(shown);
  }

  void blankRow() {
    rows.add(List.of());
  }

  /** The headings, then the rows. */
  List<String> lines(String gap) {
    int[] widths = new int[alignedRight.size()];
    for (List<String> row : rows) {
      for (int i = 0; i < row.size(); i++) {
        widths[i] = Math.max(widths[i], width(row.get(i)));
      }
    }
    List<String> lines = new ArrayList<>();
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < row.size(); i++) {
        String padding = " ".repeat(widths[i] - width(row.get(i)));
        line.append(alignedRight.get(i) ? padding + row.get(i) : row.get(i) + padding).append(gap);
      }
      lines.add(line.toString().stripTrailing());
    }
    return lines;
  }

  private static int width(String cell) {
    return cell.codePointCount(0, cell.length());
  }
}
