package allot.core.config;

import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.core.config.Definition.Origin;
import allot.core.knob.Variable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads the statements of a configuration: assignments, conditionals, includes and templates. */
public final class ConfigReader {
  private static final String ENVIRONMENT_PREFIX = Variable.KNOB.key();

  /** What HTCondor and allot tell a job under that prefix. None of it is configuration. */
  private static final String JOB_VARIABLES =
      "MACHINE_AD JOB_AD JOB_IWD JOB_PIDS SCRATCH_DIR SLOT SLOT_NAME BIN WRAPPER_ERROR_FILE CREDS"
          + " CHIRP_CONFIG REMOTE_SPOOL_DIR NPROCS PROCNO INHERIT PRIVATE_INHERIT Assigned*"
          + " ANCESTOR_*";

  private final MacroTable table;
  private final Expander expander;
  private final Includes includes;
  private final Context context;
  private final List<String> warnings = new ArrayList<>();
  private final int builtIns;
  private int depth;
  private int sourcesRead;

  private ConfigReader(Map<String, String> defaults, Sources sources, Context context) {
    this.context = context;
    table = new MacroTable(context);
    defaults.forEach((name, text) -> table.put(Configuration.builtIn(name, text)));
    builtIns = table.definitions().size();
    expander = new Expander(table);
    includes = new Includes(this, sources, expander, table);
  }

  /**
   * Reads the main file, the local directories and files that it names, the environment's {@code
   * _CONDOR_} variables and the overrides, in that order.
   */
  public static Configuration read(
      String source,
      String text,
      Map<String, String> defaults,
      Map<String, String> overrides,
      Sources sources,
      Context context)
      throws InputException {
    ConfigReader reader = new ConfigReader(defaults, sources, context);
    reader.readText(text, source, Place.of(source));
    reader.includes.readLocal();
    reader.readEnvironment();
    for (Map.Entry<String, String> override : new TreeMap<>(overrides).entrySet()) {
      // An override must also beat a STARTD.NAME in the files.
      Definition current = reader.table.peek(override.getKey());
      String name = current == null ? override.getKey() : current.name();
      Line value =
          new Line(Words.trim(override.getValue()), Place.of("allot set " + Text.printable(name)));
      reader.assign(name, value, Origin.OVERRIDE);
    }
    return new Configuration(reader.table, reader.warnings);
  }

  private void readEnvironment() throws InputException {
    // A slot's size is set for HTCondor's sake. An agent finds it out, and may offer less or more.
    List<String> setBySlot =
        Words.split(context.environment().getOrDefault(Variable.ALLOT_ASSIGNED.key(), ""));
    for (Map.Entry<String, String> variable : new TreeMap<>(context.environment()).entrySet()) {
      if (Words.startsWithIgnoreCase(variable.getKey(), ENVIRONMENT_PREFIX)) {
        String name = variable.getKey().substring(ENVIRONMENT_PREFIX.length());
        if (Words.isName(name)
            && !setBySlot.contains(variable.getKey() + "=" + variable.getValue())
            && Words.split(JOB_VARIABLES).stream().noneMatch(job -> Words.matches(job, name))) {
          Place place = Place.of("the environment variable " + variable.getKey());
          assign(name, new Line(Words.trim(variable.getValue()), place), Origin.ENVIRONMENT);
        }
      }
    }
  }

  void readText(String text, String source, Place namedAt) throws InputException {
    expander.charge(text.length(), namedAt);
    readLines(Line.split(text, source), Origin.FILE, namedAt);
  }

  void warn(Place place, String message) {
    warnings.add(place + ": " + message);
  }

  private void readLines(List<Line> lines, Origin origin, Place namedAt) throws InputException {
    if (depth > ConfigLimits.INCLUDE_DEPTH) {
      throw namedAt.error(
          "includes are nested more than "
              + ConfigLimits.INCLUDE_DEPTH
              + " deep; does a file include itself?");
    }
    if (++sourcesRead > ConfigLimits.SOURCES) {
      throw namedAt.error(
          "more than " + ConfigLimits.SOURCES + " files and templates are read; merge some");
    }
    depth++;
    Conditionals conditionals = new Conditionals(expander, table);
    for (Iterator<Line> rest = lines.iterator(); rest.hasNext(); ) {
      Line line = rest.next();
      expander.charge(line.text().length(), line.place());
      if (!conditionals.consume(line)) {
        Statement statement = Statement.parse(line, rest);
        if (conditionals.active()) {
          execute(statement, origin);
        }
      }
    }
    conditionals.finish();
    depth--;
  }

  private void execute(Statement statement, Origin origin) throws InputException {
    Place place = statement.value().place();
    String head = statement.head();
    if (statement.operator() == Statement.NONE) {
      if (!head.startsWith("[") || !head.endsWith("]")) { // an INI file's heading means nothing
        throw statement.misunderstood();
      }
      return;
    }
    if (statement.operator() == ':') {
      if (directive(Words.upper(Words.first(head)), Words.rest(head), statement.value())) {
        return;
      }
      if (Words.isName(head)) {
        warn(place, head + " : is an obsolete way to assign; write " + head + " =");
      }
    }
    assign(Words.trim(expander.expand(head, place)), statement.value(), origin);
  }

  private boolean directive(String keyword, String options, Line value) throws InputException {
    switch (keyword) {
      case "USE" -> {
        for (Templates.Use use : Templates.parse(options, value)) {
          List<Line> lines = new ArrayList<>(use.lines());
          lines.removeIf(line -> yields(use, Words.first(line.text())));
          readLines(lines, Origin.TEMPLATE, value.place());
        }
      }
      case "INCLUDE", "@INCLUDE" -> includes.include(options, value);
      case "ERROR" -> throw value.place().error(message(value));
      case "WARNING" -> warn(value.place(), message(value));
      default -> {
        return false;
      }
    }
    return true;
  }

  private boolean yields(Templates.Use use, String name) {
    Definition definition = table.peek(name);
    return definition != null && use.yieldsTo().test(definition);
  }

  private String message(Line value) throws InputException {
    return Text.printable(expander.expand(value.text(), value.place()));
  }

  private void assign(String name, Line value, Origin origin) throws InputException {
    if (!Words.isName(name)) {
      throw Statement.badName(name, value.place());
    }
    table.assign(name, value, origin, expander);
    if (table.definitions().size() - builtIns > ConfigLimits.MACROS) {
      throw new InputException(
          value.place(),
          "more than " + ConfigLimits.MACROS + " macros are set; remove those not in use");
    }
  }
}
