package allot.cli.slurm;

import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.core.config.Words;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The options of one of Slurm's commands, read as getopt_long reads them. */
final class SlurmOptions {
  /** From {@code name,n=}: a long name, perhaps a letter, and {@code =} if it takes a value. */
  private record Option(String name, String letter, boolean takesValue, boolean meaningless) {}

  private final List<Option> known = new ArrayList<>();
  private final Map<Option, List<String>> given = new LinkedHashMap<>();

  /** The second list has those that mean nothing on one machine under allot. */
  SlurmOptions(String meaningful, String meaningless) {
    declare(meaningful + " help version,V", false);
    declare(meaningless, true);
  }

  private void declare(String list, boolean meaningless) {
    for (String word : Words.split(list)) {
      String[] names = word.replace("=", "").split(",", -1);
      known.add(
          new Option(names[0], names.length > 1 ? names[1] : "", word.endsWith("="), meaningless));
    }
  }

  /**
   * Returns the words that are no options.
   *
   * @param stopsAtCommand whether the first of those ends the options
   */
  List<String> read(List<String> words, boolean stopsAtCommand, Place place) throws InputException {
    Deque<String> rest = new ArrayDeque<>(words);
    List<String> others = new ArrayList<>();
    while (!rest.isEmpty() && (others.isEmpty() || !stopsAtCommand)) {
      String word = rest.remove();
      if (word.equals("--")) {
        break;
      } else if (word.startsWith("--")) {
        String[] parts = word.substring(2).split("=", 2);
        take(byName(parts[0], place), Stream.of(parts).skip(1).findFirst(), rest, place);
      } else if (word.startsWith("-") && word.length() > 1) {
        readLetters(word, rest, place);
      } else {
        others.add(word);
      }
    }
    others.addAll(rest);
    return others;
  }

  private void readLetters(String word, Deque<String> rest, Place place) throws InputException {
    for (int at = 1; at < word.length(); at++) {
      String letter = word.substring(at, at + 1);
      Option option =
          known.stream()
              .filter(each -> each.letter().equals(letter))
              .findFirst()
              .orElseThrow(() -> unknown("-" + letter, place));
      Optional<String> attached =
          Optional.of(word.substring(at + 1))
              .filter(text -> option.takesValue() && !text.isEmpty());
      take(option, attached, rest, place);
      if (option.takesValue()) {
        return;
      }
    }
  }

  private Option byName(String name, Place place) throws InputException {
    List<Option> meant = known.stream().filter(each -> each.name().startsWith(name)).toList();
    return meant.stream()
        .filter(each -> meant.size() == 1 || each.name().equals(name))
        .findFirst()
        .orElseThrow(() -> unknown("--" + name, place));
  }

  private static InputException unknown(String option, Place place) {
    return place.error("allot's shim has no option " + Text.quoted(option) + "; --help lists them");
  }

  private void take(Option option, Optional<String> attached, Deque<String> rest, Place place)
      throws InputException {
    boolean next = option.takesValue() && attached.isEmpty();
    if (next && rest.isEmpty()) {
      throw place.error("--" + option.name() + " needs a value");
    }
    given
        .computeIfAbsent(option, key -> new ArrayList<>())
        .add(next ? rest.remove() : attached.orElse(""));
  }

  private List<String> all(String name) {
    return given.entrySet().stream()
        .filter(entry -> entry.getKey().name().equals(name))
        .flatMap(entry -> entry.getValue().stream())
        .toList();
  }

  void clear() {
    given.clear();
  }

  boolean has(String name) {
    return !all(name).isEmpty();
  }

  /** The last value counts. */
  Optional<String> text(String name) {
    return all(name).stream().reduce((earlier, later) -> later);
  }

  /** The items of every value. */
  List<String> list(String name) {
    return Words.list(String.join(",", all(name)));
  }

  Optional<Long> count(String name) throws InputException {
    Optional<String> text = text(name);
    if (text.isPresent() && !text.get().matches("\\d{1,9}")) {
      throw wrong(name, "write a whole number");
    }
    return text.map(Long::parseLong);
  }

  InputException wrong(String name, String cure) {
    return Place.of("--" + name + " " + Text.quoted(text(name).orElse(""))).error(cure);
  }

  /** A message for each option that was given and changes nothing. */
  List<String> ignored() {
    List<String> ownPartition = List.of(SlurmJob.PARTITION);
    return given.keySet().stream()
        .filter(option -> option.meaningless() && !list(option.name()).equals(ownPartition))
        .map(option -> "--" + option.name() + " has no meaning under allot, and is ignored")
        .toList();
  }

  List<String> help() {
    List<String> lines = new ArrayList<>(List.of("This is allot's shim for Slurm. It takes:"));
    for (Option option : known) {
      lines.add(
          (option.letter().isEmpty() ? "      --" : "  -" + option.letter() + ", --")
              + option.name()
              + (option.takesValue() ? "=VALUE" : "")
              + (option.meaningless() ? " (ignored)" : ""));
    }
    return lines;
  }
}
