package allot.cli.view;

import allot.core.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Text in aligned columns, a row for each item. Every cell is made printable. */
final class Table<T> {
  /** What a string takes beyond its text. */
  private static final long CELL_OVERHEAD = 32;

  private final List<T> items;

  /** Each from its heading down, padded to one width. */
  private final List<List<String>> columns = new ArrayList<>();

  Table(List<T> items) {
    this.items = items;
  }

  void left(String heading, Function<T, Object> cell) {
    add(heading, cell, false);
  }

  void right(String heading, Function<T, Object> cell) {
    add(heading, cell, true);
  }

  private void add(String heading, Function<T, Object> cell, boolean right) {
    List<String> cells = new ArrayList<>(List.of(Text.printable(heading)));
    int width = width(cells.get(0));
    for (T item : items) {
      String text = Text.printable(cell.apply(item).toString());
      width = Math.max(width, width(text));
      RenderBudget.spend(text.length());
      cells.add(text);
    }
    RenderBudget.spend((width + CELL_OVERHEAD) * cells.size());
    for (int i = 0; i < cells.size(); i++) {
      String padding = " ".repeat(width - width(cells.get(i)));
      cells.set(i, right ? padding + cells.get(i) : cells.get(i) + padding);
    }
    columns.add(cells);
  }

  /** The headings, then the rows. */
  List<String> lines(String gap) {
    List<String> lines = new ArrayList<>();
    for (int row = 0; row <= items.size(); row++) {
      StringBuilder line = new StringBuilder();
      for (List<String> column : columns) {
        line.append(column.get(row)).append(gap);
      }
      lines.add(line.toString().stripTrailing());
    }
    return lines;
  }

  private static int width(String cell) {
    return cell.codePointCount(0, cell.length());
  }
}
