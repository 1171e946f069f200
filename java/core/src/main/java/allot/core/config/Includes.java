package allot.core.config;

import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.core.knob.Knob;
import com.google.re2j.Pattern;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Follows {@code include}, {@code LOCAL_CONFIG_DIR} and {@code LOCAL_CONFIG_FILE}. */
final class Includes {
  private final ConfigReader reader;
  private final Sources sources;
  private final Expander expander;
  private final MacroTable table;
  private final Set<String> localsRead = new HashSet<>();

  Includes(ConfigReader reader, Sources sources, Expander expander, MacroTable table) {
    this.reader = reader;
    this.sources = sources;
    this.expander = expander;
    this.table = table;
  }

  /** {@code include [ifexist] [command [into CACHE]] : target}. */
  void include(String options, Line target) throws InputException {
    Place place = target.place();
    List<String> words = Words.split(expander.expand(options, place));
    boolean optional = false;
    boolean command = false;
    for (int i = 0; i < words.size(); i++) {
      String word = Words.upper(words.get(i));
      if (word.equals("IFEXIST") || word.equals("IFEXISTS")) {
        optional = true;
      } else if (word.equals("COMMAND")) {
        command = true;
      } else if (word.equals("INTO") && i + 1 < words.size()) {
        if (readFile(words.get(++i), place)) {
          return;
        }
      } else {
        throw place.error(
            Text.quoted(words.get(i))
                + " is not an option; write include [ifexist] [command] : NAME");
      }
    }
    String name = Words.trim(expander.expand(target.text(), place));
    if (!read(command && !name.endsWith("|") ? name + "|" : name, place) && !optional) {
      throw missing(name, place, "write include ifexist");
    }
  }

  /** The directories, then the files, then any directories that those files named. */
  void readLocal() throws InputException {
    readDirectories();
    for (boolean more = true; more; ) {
      more = readNextLocalFile();
    }
    readDirectories();
  }

  /** A local file may change the list, so it is looked up afresh after each. */
  private boolean readNextLocalFile() throws InputException {
    Line files = knob(Knob.LOCAL_CONFIG_FILE);
    for (String file :
        files.text().endsWith("|") ? List.of(files.text()) : Words.list(files.text())) {
      if (localsRead.add(file)) {
        boolean optional =
            Boolean.FALSE.equals(Conditionals.truth(knob(Knob.REQUIRE_LOCAL_CONFIG_FILE).text()));
        if (!read(file, files.place()) && !optional) {
          throw missing(file, files.place(), "set REQUIRE_LOCAL_CONFIG_FILE = false");
        }
        return true;
      }
    }
    return false;
  }

  private void readDirectories() throws InputException {
    Line directories = knob(Knob.LOCAL_CONFIG_DIR);
    for (String named : Words.list(directories.text())) {
      if (!localsRead.add(named + "/")) {
        continue;
      }
      String directory = beside(directories.place(), named);
      Optional<List<String>> names = sources.list(directory, directories.place());
      if (names.isEmpty()) {
        directory = named;
        names = sources.list(directory, directories.place());
      }
      Pattern excluded = excluded();
      for (String name : names.orElse(List.of()).stream().sorted().toList()) {
        if (!excluded.matcher(name).find()) {
          readExactly(directory + "/" + name, directories.place());
        }
      }
    }
  }

  private Pattern excluded() throws InputException {
    Line regex = knob(Knob.LOCAL_CONFIG_DIR_EXCLUDE_REGEXP);
    return Regexes.compile(regex.text().isEmpty() ? "^$" : regex.text(), regex.place());
  }

  private Line knob(Knob knob) throws InputException {
    Line raw = table.find(knob.key());
    return raw == null
        ? new Line("", Place.of(knob.key()))
        : new Line(Words.trim(expander.expand(raw.text(), raw.place())), raw.place());
  }

  /** Reads a file or, if the name ends in a bar, a command's output. False if there is none. */
  private boolean read(String name, Place place) throws InputException {
    if (!name.endsWith("|")) {
      return !name.isEmpty() && readFile(name, place);
    }
    String line = Words.trim(name.substring(0, name.length() - 1));
    List<String> command = Words.arguments(line, place);
    Sources.Output output = command.isEmpty() ? null : sources.run(command, place).orElse(null);
    if (output == null) {
      return false;
    }
    String quoted = Text.quoted(line);
    if (output.status() != 0) {
      reader.warn(
          place, quoted + " ended with status " + output.status() + "; what it printed is used");
    }
    reader.readText(output.text(), "the output of " + quoted, place);
    return true;
  }

  /** A relative name is sought beside the file that gives it, then in the working directory. */
  private boolean readFile(String path, Place place) throws InputException {
    String near = beside(place, path);
    return readExactly(near, place) || (!near.equals(path) && readExactly(path, place));
  }

  private boolean readExactly(String path, Place place) throws InputException {
    Optional<String> text = sources.read(path, place);
    if (text.isPresent()) {
      reader.readText(text.get(), path, place);
    }
    return text.isPresent();
  }

  private static String beside(Place place, String path) {
    String file = place.source();
    return path.startsWith("/") ? path : file.substring(0, file.lastIndexOf('/') + 1) + path;
  }

  private static InputException missing(String name, Place place, String toMakeOptional) {
    return place.error(
        Text.quoted(name) + " does not exist; correct the name, or " + toMakeOptional);
  }
}
