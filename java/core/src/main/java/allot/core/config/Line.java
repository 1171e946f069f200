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
    for (int start = 0; start <= text.length(); ) {
      int end = text.indexOf('\n', start);
      end = end < 0 ? text.length() : end;
      String physical = Words.trim(text.substring(start, end));
      start = end + 1;
      number++;
      if (physical.startsWith("#")) {
        continue;
      }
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
