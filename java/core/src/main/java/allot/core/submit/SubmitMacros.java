package allot.core.submit;

import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.core.config.Expander;
import allot.core.config.Line;
import allot.core.config.Macros;
import allot.core.config.Words;
import allot.core.submit.Description.Assignment;
import allot.core.submit.SubmitEnvironment.Submitter;
import java.time.ZonedDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What {@code $(NAME)} means in a submit description: a queue variable, assignment or built-in. */
final class SubmitMacros implements Macros {
  /** Where one job stands in its submission. Each counts from 0. */
  record Position(int process, int row, int step) {}

  private final Description description;
  private final String file;
  private final long cluster;
  private final SubmitEnvironment environment;
  private final Map<String, Line> variables = new HashMap<>();
  private Expander expander = newExpander();
  private Position position = new Position(0, 0, 0);
  private boolean itemsUnknown;
  private String initialDirectory = "";

  /** The line being expanded, for the errors of built-ins, which have no line of their own. */
  private Place current;

  SubmitMacros(Description description, String file, long cluster, SubmitEnvironment environment) {
    this.description = description;
    this.file = file;
    this.cluster = cluster;
    this.environment = environment;
    current = Place.of(Text.printable(file));
  }

  /** Text that expands to itself. */
  static String literal(String text) {
    return text.replace("$", "$(DOLLAR)");
  }

  Expander expander() {
    return expander;
  }

  /** Gives the next job a budget of its own. The agent reads one job, and never calls this. */
  void renewBudget() {
    expander = newExpander();
  }

  private Expander newExpander() {
    return new Expander(this, SubmitLimits.MAX_EXPANSION_STEPS);
  }

  /** Where {@code $Ff()} starts from, seen from the directory of submission. */
  void setInitialDirectory(String directory) {
    initialDirectory = directory;
  }

  void moveTo(Position job) {
    position = job;
  }

  /** Sets a queue statement's variables from a row; with no row, using one is an error. */
  void bind(List<String> names, @Nullable List<String> row, Place place) {
    itemsUnknown = row == null;
    for (int i = 0; i < names.size(); i++) {
      String value = row == null || i >= row.size() ? "" : row.get(i);
      variables.put(Description.key(names.get(i)), new Line(value, place));
    }
  }

  void unbind() {
    variables.clear();
  }

  boolean isQueueVariable(String name) {
    return variables.containsKey(Description.key(name));
  }

  String expand(String text, Place place) throws InputException {
    current = place;
    return Words.trim(text.indexOf('$') < 0 ? text : expander.expand(text, place));
  }

  /** A command that is set, with its macros expanded. */
  Command expanded(String name) throws InputException {
    Assignment assignment = description.find(name);
    Line line = find(name);
    if (line == null) {
      throw new IllegalArgumentException(name + " is not set");
    }
    String typed = assignment == null ? name : assignment.written.name();
    Command command = new Command(typed, expand(line.text(), line.place()), line.place());
    warnOfUnsetMacros(line);
    return command;
  }

  /** They expand to nothing, so {@code $(mem)G} or a shell's {@code $(date)} would pass unseen. */
  private void warnOfUnsetMacros(Line line) throws InputException {
    String text = line.text();
    for (int at = text.indexOf("$("); at >= 0; at = text.indexOf("$(", at + 2)) {
      String name = text.substring(at + 2, Identifiers.end(text, at + 2));
      boolean plain = text.startsWith(")", at + 2 + name.length()) && !text.startsWith("$", at - 1);
      if (plain && !name.isEmpty() && find(name) == null) {
        String macro = Text.quoted("$(" + name + ")");
        description.warn(line.place() + ": " + macro + " is not set, and stands for nothing");
      }
    }
  }

  @Override
  public @Nullable Line find(String name) throws InputException {
    String key = Description.key(name);
    Line variable = variables.get(key);
    if (variable != null && itemsUnknown) {
      throw EmptyEnvironment.refusal(current, "fetch the queue's items for " + Text.quoted(name));
    }
    if (variable != null) {
      return variable;
    }
    Assignment assignment = description.find(name);
    if (assignment == null && key.startsWith(JobAd.RESOURCE_PREFIX)) {
      assignment =
          description.find(JobAdBuilder.REQUEST + key.substring(JobAd.RESOURCE_PREFIX.length()));
    }
    if (assignment != null) {
      assignment.usedAsMacro = true;
      return new Line(assignment.written.value(), assignment.written.place());
    }
    String builtIn = builtIn(key);
    return builtIn == null ? null : new Line(builtIn, current);
  }

  private @Nullable String builtIn(String key) throws InputException {
    return switch (key) {
      case "cluster", "clusterid" -> Long.toString(cluster);
      case "process", "procid" -> Integer.toString(position.process());
      case "jobid" -> cluster + "." + position.process();
      case "row", "itemindex" -> Integer.toString(position.row());
      case "step" -> Integer.toString(position.step());
      case "item", "node" -> "";
      case "dollar" -> "$";
      case "submit_file" -> literal(file);
      case "opsys" -> "LINUX";
      case "islinux" -> "1";
      case "iswindows" -> "0";
      case "arch" -> submitter(current, "$(ARCH)").architecture();
      case "submit_time" -> Long.toString(time().toEpochSecond());
      case "year" -> Integer.toString(time().getYear());
      case "month" -> String.format(Locale.ROOT, "%02d", time().getMonthValue());
      case "day" -> String.format(Locale.ROOT, "%02d", time().getDayOfMonth());
      default -> null;
    };
  }

  private ZonedDateTime time() throws InputException {
    return submitter(current, "the date").time();
  }

  @Override
  public @Nullable String environment(String name, Place place) throws InputException {
    return submitter(place, "$ENV()").environment().get(name);
  }

  /** Empty where no directory is at hand. */
  @Override
  public String directory() {
    String base = environment.submitter().map(Submitter::directory).orElse("");
    if (initialDirectory.isEmpty() || base.isEmpty()) {
      return base;
    }
    return initialDirectory.startsWith("/") ? initialDirectory : base + "/" + initialDirectory;
  }

  /** Each job draws afresh. */
  @Override
  public long seed(Place place) throws InputException {
    long seed = submitter(place, "a random choice").seed();
    return seed + 0x9e3779b97f4a7c15L * position.process();
  }

  /** Zero where no clock is at hand. */
  @Override
  public long nowSeconds() {
    return environment.submitter().map(caller -> caller.time().toEpochSecond()).orElse(0L);
  }

  private Submitter submitter(Place place, String wanted) throws InputException {
    return environment
        .submitter()
        .orElseThrow(() -> EmptyEnvironment.refusal(place, "use " + wanted));
  }
}
