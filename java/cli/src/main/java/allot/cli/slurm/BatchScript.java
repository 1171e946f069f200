package allot.cli.slurm;

import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.linux.files.FileNames;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A script as sbatch read it. Its jobs run this copy, whatever becomes of the file. */
record BatchScript(String source, String text) {
  /** It travels in the environment, of which the kernel takes 2 MiB, and 128 KiB in a variable. */
  static final int MOST_BYTES = 512 << 10;

  private static final int PART_CHARACTERS = 100_000;
  private static final Pattern SHEBANG = Pattern.compile("#![ \t]*(\\S+)[ \t]*(.*)");
  private static final Pattern WORD =
      Pattern.compile("\\G\\s*+((?:[^\\s\"'#\\\\]++|\\\\.|\"[^\"]*+\"|'[^']*+')++)");
  private static final Pattern QUOTING = Pattern.compile("\\\\(.)|\"([^\"]*)\"|'([^']*)'");

  static BatchScript of(String source, byte[] bytes) throws InputException {
    String text = FileNames.decode(bytes).replaceFirst("^\ufeff", "");
    BatchScript script = new BatchScript(Text.printable(source), text);
    Place place = Place.of(script.source());
    if (bytes.length > MOST_BYTES) {
      throw place.error(
          "a script may have " + MOST_BYTES + " bytes; keep its data in another file");
    }
    if (text.contains("\0") || !SHEBANG.matcher(text.lines().findFirst().orElse("")).matches()) {
      throw place.error(
          "this is not a batch script in UTF-8; its first line must be like #!/bin/bash");
    }
    if (text.contains("\r\n") || (text.contains("\r") && !text.contains("\n"))) {
      throw place.error(
          "it has DOS or Mac line breaks, which a shell misreads; convert it with dos2unix");
    }
    return script;
  }

  /** The program of the first line, and its one argument, which may be empty. */
  List<String> interpreter() {
    String first = text.lines().findFirst().orElseThrow().stripTrailing();
    return List.of(
        SHEBANG.matcher(first).replaceFirst("$1"), SHEBANG.matcher(first).replaceFirst("$2"));
  }

  /** Reads the #SBATCH lines that come before the first command. */
  void readDirectives(SlurmOptions options, Consumer<String> warnings) throws InputException {
    boolean ended = false;
    int number = 0;
    for (String line : text.split("\n", -1)) {
      Place place = new Place(source, ++number);
      if (!line.stripLeading().startsWith("#SBATCH")) {
        ended |= !line.isBlank() && !line.stripLeading().startsWith("#");
      } else if (ended || !line.startsWith("#")) {
        warnings.accept(
            place + ": as in Slurm, #SBATCH is ignored when indented or after a command");
      } else {
        List<String> stray =
            options.read(words(line.substring("#SBATCH".length()), place), false, place);
        if (!stray.isEmpty()) {
          throw place.error(
              Text.quoted(stray.get(0)) + " is no option; quote a value that has spaces");
        }
      }
    }
  }

  private static List<String> words(String line, Place place) throws InputException {
    List<String> words = new ArrayList<>();
    Matcher word = WORD.matcher(line);
    int end = 0;
    for (; word.find(); end = word.end()) {
      words.add(QUOTING.matcher(word.group(1)).replaceAll("$1$2$3"));
    }
    if (!line.substring(end).matches("(?s)\\s*(#.*)?")) {
      throw place.error("a quote is not closed");
    }
    return words;
  }

  /**
   * Shell commands that put it in variables, which the launcher joins in the order of their names.
   */
  List<String> exports() {
    String encoded = Base64.getEncoder().encodeToString(FileNames.encode(text));
    List<String> lines = new ArrayList<>();
    for (int at = 0; at < encoded.length(); at += PART_CHARACTERS) {
      String part = encoded.substring(at, Math.min(encoded.length(), at + PART_CHARACTERS));
      lines.add(Shell.export("ALLOT_SLURM_SCRIPT_" + lines.size(), part));
    }
    return lines;
  }
}
