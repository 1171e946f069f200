package allot.agent.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.classad.Expr;
import allot.classad.Syntax;
import allot.classad.SyntaxException;
import allot.classad.Value;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The text of every stored file: {@code Name = value} lines between a version and an end mark.
 * Strings are quoted as in the new ClassAd syntax, so no text can make a line of its own.
 */
final class Fields {
  private static final Logger LOG = LoggerFactory.getLogger(Fields.class);
  private static final String VERSION = "FormatVersion";
  private static final String END = "End\n";
  private static final String EQUALS = " = ";

  /** A file that a later allot wrote, which this one must leave alone. */
  static final class NewerFormatException extends IOException {
    NewerFormatException(String version, int readable) {
      super("its format is version " + version + ", and this allot reads up to " + readable);
    }

    IOException in(Path file) {
      return new IOException(
          file + ": " + getMessage() + "; run the allot that wrote it, or a later one", this);
    }
  }

  /** Builds a file. An absent value is left out. */
  static final class Writer {
    private final StringBuilder text = new StringBuilder(1024);

    Writer(int version) {
      number(VERSION, version);
    }

    Writer number(String name, long value) {
      text.append(name).append(EQUALS).append(value).append('\n');
      return this;
    }

    Writer number(String name, OptionalLong value) {
      return value.isPresent() ? number(name, value.getAsLong()) : this;
    }

    Writer flag(String name, boolean value) {
      return number(name, value ? 1 : 0);
    }

    Writer text(String name, @Nullable String value) {
      return value == null ? this : expr(name, Expr.of(Value.of(value)));
    }

    Writer expr(String name, Expr value) {
      text.append(name).append(EQUALS).append(value.unparse(Syntax.NEW)).append('\n');
      return this;
    }

    String finish() {
      return text.append(END).toString();
    }

    /** Replaces a file, such that a power cut leaves the old one or the new. */
    void store(Path file) throws IOException {
      Path unfinished = file.resolveSibling(file.getFileName() + ".new");
      try (FileOutputStream out = new FileOutputStream(unfinished.toFile())) {
        out.write(finish().getBytes(UTF_8));
        out.getFD().sync();
      }
      Files.move(unfinished, file, StandardCopyOption.ATOMIC_MOVE);
    }
  }

  /** Makes a value of a file's fields. */
  interface Parser<T> {
    T parse(Fields in) throws IOException;
  }

  /**
   * Reads a file that the agent can do without. Empty if it is missing or damaged.
   *
   * @param consequence of damage, for the log
   * @throws IOException if a later allot wrote it
   */
  static <T> Optional<T> readOrWarn(Path file, int version, Parser<T> parser, String consequence)
      throws IOException {
    try {
      return read(file, version, parser);
    } catch (NewerFormatException e) {
      throw e.in(file);
    } catch (IOException | NumberFormatException e) {
      LOG.warn("{} is damaged ({}), so {}", file, e.getMessage(), consequence);
      return Optional.empty();
    }
  }

  /** Reads a file whose contents must not be lost. Empty if it is missing. */
  static <T> Optional<T> readOrFail(Path file, int version, Parser<T> parser, String contents)
      throws IOException {
    try {
      return read(file, version, parser);
    } catch (IOException | NumberFormatException e) {
      throw new IOException(
          file + " holds " + contents + ", but " + e.getMessage() + "; mend or move it", e);
    }
  }

  private static <T> Optional<T> read(Path file, int version, Parser<T> parser) throws IOException {
    return Files.exists(file)
        ? Optional.of(parser.parse(new Fields(Files.readString(file), version)))
        : Optional.empty();
  }

  private final Map<String, String> values = new LinkedHashMap<>();

  Fields(String text, int version) throws IOException {
    for (String line : text.split("\n", -1)) {
      int equals = line.indexOf(EQUALS);
      if (equals > 0) {
        values.put(line.substring(0, equals), line.substring(equals + EQUALS.length()));
      }
    }
    if (number(VERSION) > version) {
      throw new NewerFormatException(Long.toString(number(VERSION)), version);
    }
    if (!text.endsWith("\n" + END)) {
      throw new IOException("it is cut short");
    }
  }

  boolean has(String name) {
    return values.containsKey(name);
  }

  /** The rest of each name that starts with the prefix. */
  List<String> under(String prefix) {
    List<String> names = new ArrayList<>();
    for (String name : values.keySet()) {
      if (name.startsWith(prefix)) {
        names.add(name.substring(prefix.length()));
      }
    }
    return names;
  }

  long number(String name) throws IOException {
    try {
      return Long.parseLong(raw(name));
    } catch (NumberFormatException e) {
      throw new IOException(name + " is not a number", e);
    }
  }

  OptionalLong optionalNumber(String name) throws IOException {
    return has(name) ? OptionalLong.of(number(name)) : OptionalLong.empty();
  }

  boolean flag(String name) throws IOException {
    return number(name) != 0;
  }

  String text(String name) throws IOException {
    if (expr(name) instanceof Expr.Literal literal && literal.value() instanceof Value.Str text) {
      return text.value();
    }
    throw new IOException(name + " is not a string");
  }

  @Nullable String optionalText(String name) throws IOException {
    return has(name) ? text(name) : null;
  }

  Expr expr(String name) throws IOException {
    try {
      return Expr.parse(raw(name), Syntax.NEW);
    } catch (SyntaxException e) {
      throw new IOException(name + " does not parse: " + e.getMessage(), e);
    }
  }

  private String raw(String name) throws IOException {
    String value = values.get(name);
    if (value == null) {
      throw new IOException("it has no " + name);
    }
    return value;
  }
}
