package allot.cli.slurm;

import allot.core.InputException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The {@code --format} of squeue and sinfo, such as {@code %.18i %j}. */
record RowFormat(String text) {
  private static final Pattern COLUMN = Pattern.compile("%(\\.?)(\\d{0,4})(\\p{Alpha})");

  /** What each letter stands for in one row. */
  interface Cells {
    String of(String letter) throws InputException;
  }

  String fill(Cells cells) throws InputException {
    StringBuilder row = new StringBuilder();
    Matcher column = COLUMN.matcher(text);
    while (column.find()) {
      int width = Integer.parseInt("0" + column.group(2)) * (column.group(1).isEmpty() ? -1 : 1);
      column.appendReplacement(
          row, Matcher.quoteReplacement(Field.fit(cells.of(column.group(3)), width)));
    }
    return column.appendTail(row).toString();
  }
}
