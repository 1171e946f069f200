package allot.core.config;

import allot.core.Place;
import java.util.ArrayList;
import java.util.List;

/** A piece of text, and where it starts. */
public record Line(String text, Place place) {

  /** The logical lines: trimmed, joined at backslashes, and without comments or blank lines. */
  public static List<Line> split(String text, String source) {
    List<Line> lines = new ArrayList<>();
    StringBuilder joined = new StringBuilder();
    int first = 0;
    int number = 0;
    boolean mayHaveEnded = false;
    for (int start = 0; start <= text.length(); ) {
      int end = text.indexOf('\n', start);
      end = end < 0 ? text.length() : end;
      String physical = Words.trim(text.substring(start, end));
      boolean indented = !text.startsWith(physical, start);
      start = end + 1;
      number++;
      if (physical.startsWith("#")) {
        mayHaveEnded = !physical.endsWith("\\");
        continue;
      }
      // Commenting out the last line of a value must not join the next setting to it.
      if (mayHaveEnded && joined.length() > 0 && !indented && Statement.looksLikeOne(physical)) {
        lines.add(new Line(joined.toString(), new Place(source, first)));
        joined.setLength(0);
      }
      mayHaveEnded = false;
      first = joined.length() == 0 ? number : first;
      boolean continues = physical.endsWith("\\");
      joined.append(physical, 0, physical.length() - (continues ? 1 : 0));
      if (!continues && joined.length() > 0) {
        lines.add(new Line(joined.toString(), new Place(source, first)));
        joined.setLength(0);
      }
    }
    if (joined.length() > 0) {
      lines.add(new Line(joined.toString(), new Place(source, first)));
    }
    return lines;
  }
}
