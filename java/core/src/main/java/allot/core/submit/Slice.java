package allot.core.submit;

import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import java.util.stream.IntStream;

/** {@code [start:end:step]}, as in Python: a negative position counts from the end. */
record Slice(int start, int end, int step) {
  static final Slice ALL = new Slice(0, Integer.MAX_VALUE, 1);

  static Slice parse(String text, Place place) throws InputException {
    String[] parts = text.split(":", -1);
    int[] numbers = {ALL.start, ALL.end, ALL.step};
    boolean valid = parts.length <= numbers.length;
    for (int i = 0; valid && i < parts.length; i++) {
      String part = parts[i].strip();
      String digits = part.startsWith("-") ? part.substring(1) : part;
      if (Decimals.isWhole(digits) && digits.length() < 10) {
        numbers[i] = Integer.parseInt(part);
      } else {
        valid = part.isEmpty();
      }
    }
    if (!valid || numbers[2] <= 0) {
      throw place.error(
          Text.quoted("[" + text + "]") + " is not a slice; write one like [2:], [:10] or [::2]");
    }
    return new Slice(numbers[0], numbers[1], numbers[2]);
  }

  /** The positions that it picks from that many items. */
  IntStream positions(int size) {
    int from = start < 0 ? Math.max(0, size + start) : start;
    int to = end < 0 ? size + end : Math.min(size, end);
    return IntStream.iterate(from, i -> i < to, i -> i + step);
  }
}
