package allot.core.batch;

import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The file of {@code --each}: an item on each line. */
public final class ItemList {
  /** The kernel takes no longer argument or variable than 128 KiB. */
  static final int MOST_CHARACTERS = 30_000;

  private static final int MOST_LINES = 1_000_000;
  private static final Pattern PLAIN = Pattern.compile("[\\p{L}\\p{N}_./=:,+@%-]*");
  private static final Pattern SHELL = Pattern.compile("(.*/)?(ba|da|z|k|a|c|tc|fi)?sh");

  private ItemList() {}

  /** Each line as it is, less its ending. Blank lines are left out. */
  public static List<String> read(String text, String source) throws InputException {
    List<String> items = new ArrayList<>();
    int number = 0;
    for (String line : (Iterable<String>) text.replaceFirst("\u001a\\z", "").lines()::iterator) {
      Place place = new Place(source, ++number);
      if (line.indexOf('\0') >= 0) {
        throw place.error("this holds a NUL byte, so it is not text; put one item on each line");
      }
      if (line.length() > MOST_CHARACTERS) {
        throw place.error("an item may have " + MOST_CHARACTERS + " characters; put it in a file");
      }
      if (number > MOST_LINES) {
        throw place.error("a list may have " + MOST_LINES + " lines; divide it");
      }
      if (!line.isBlank()) {
        items.add(line);
      }
    }
    if (items.isEmpty()) {
      throw Place.of(source).error("there is no item here; put one on each line");
    }
    return items;
  }

  /** Blanks after an item are kept, but are seldom meant and cannot be seen. */
  public static Optional<String> warningAbout(List<String> items) {
    return items.stream()
        .filter(item -> !item.equals(item.stripTrailing()))
        .findFirst()
        .map(
            item ->
                "--each: the item "
                    + Text.quoted(item)
                    + " ends in a blank, which its job gets too");
  }

  /** Refuses to paste an item into a shell's script, where it would be read as code. */
  public static void requireStaysText(List<String> command, List<String> items)
      throws InputException {
    boolean shell = false;
    boolean inScript = false;
    for (int i = 0; i + 1 < command.size(); i++) {
      shell |= SHELL.matcher(command.get(i)).matches();
      inScript |=
          shell && command.get(i).matches("-[a-z]*c[a-z]*") && command.get(i + 1).contains("{}");
    }
    for (String item : inScript ? items : List.<String>of()) {
      if (!PLAIN.matcher(item).matches()) {
        throw new InputException(
            "{} is inside a shell's script, which would read the item %s as code;"
                    .formatted(Text.quoted(item))
                + " write \"$ALLOT_ITEM\" there instead");
      }
    }
  }
}
