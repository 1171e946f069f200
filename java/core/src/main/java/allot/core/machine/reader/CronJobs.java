package allot.core.machine.reader;

import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.core.InputException;
import allot.core.Text;
import allot.core.config.Words;
import allot.core.machine.CronJob;
import allot.core.machine.CronJob.Mode;
import allot.core.resource.Amounts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** Reads STARTD_CRON_JOBLIST and the knobs of each job in it. */
final class CronJobs {
  static final int MOST_JOBS = 64;
  private static final String LIST = "STARTD_CRON_JOBLIST";
  private static final long DEFAULT_TIMEOUT_SECONDS = 600;

  private CronJobs() {}

  static List<CronJob> read(Knobs knobs, Amounts totals) throws InputException {
    List<CronJob> jobs = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    for (String name : knobs.list(LIST)) {
      if (!Words.isName(name)) {
        throw knobs.wrong(LIST, Text.quoted(name) + " is not a name; use letters, digits and _");
      }
      String stem = "STARTD_CRON_" + name + "_";
      if (seen.add(Words.upper(name)) && isWanted(stem, knobs, totals)) {
        jobs.add(job(name, stem, knobs));
      }
      if (seen.size() > MOST_JOBS) {
        throw knobs.wrong(LIST, "it lists more than " + MOST_JOBS + " jobs; merge some scripts");
      }
    }
    return jobs;
  }

  private static boolean isWanted(String stem, Knobs knobs, Amounts totals) throws InputException {
    if (knobs.text(stem + "METRICS").isPresent()) {
      if (knobs.configuration.definition(stem + "METRICS").orElseThrow().isHandWritten()) {
        knobs.warn(
            stem + "METRICS",
            "allot does not gather " + stem + "METRICS, so that script is not run");
      }
      return false;
    }
    Optional<Expr> condition = knobs.expression(stem + "CONDITION");
    ClassAd.Builder machine = ClassAd.builder().put("OpSys", "LINUX");
    totals.names().forEach(resource -> machine.put("Total" + resource, totals.get(resource)));
    if (condition.isPresent() && !knobs.evaluate(condition.get(), machine.build()).isTrue()) {
      knobs.warn(
          stem + "CONDITION", stem + "CONDITION is not true here, so that script is not run");
      return false;
    }
    return true;
  }

  private static CronJob job(String name, String stem, Knobs knobs) throws InputException {
    Optional<String> executable = knobs.absolutePath(stem + "EXECUTABLE");
    if (executable.isEmpty()) {
      throw knobs.wrong(LIST, name + " has nothing to run; set " + stem + "EXECUTABLE");
    }
    List<String> command = new ArrayList<>(List.of(executable.get()));
    command.addAll(
        Words.arguments(knobs.verbatim(stem + "ARGS").orElse(""), knobs.place(stem + "ARGS")));
    Mode mode = mode(stem + "MODE", knobs);
    OptionalLong period = knobs.seconds(stem + "PERIOD", mode == Mode.PERIODIC ? 1 : 0);
    if (mode == Mode.PERIODIC && period.isEmpty()) {
      throw knobs.wrong(
          LIST, name + " is periodic but has no period; set " + stem + "PERIOD = 5m, say");
    }
    String prefix = knobs.text(stem + "PREFIX").orElse("").replace("\"", "");
    if (!ClassAd.isValidName(prefix + "x")) {
      throw knobs.wrong(
          stem + "PREFIX", Text.quoted(prefix) + " cannot start a name; use letters, digits and _");
    }
    long usualTimeout = mode == Mode.WAIT_FOR_EXIT ? 0 : DEFAULT_TIMEOUT_SECONDS;
    long timeout = knobs.seconds(stem + "TIMEOUT", 0).orElse(usualTimeout);
    return new CronJob(
        name,
        command,
        environment(stem + "ENV", knobs),
        knobs.absolutePath(stem + "CWD"),
        mode,
        period.orElse(0),
        prefix,
        slots(stem + "SLOTS", knobs),
        knobs.truth(stem + "KILL", false),
        knobs.truth(stem + "RECONFIG_RERUN", false),
        timeout == 0 ? OptionalLong.empty() : OptionalLong.of(timeout));
  }

  private static Mode mode(String knob, Knobs knobs) throws InputException {
    String word = knobs.text(knob).orElse("Periodic");
    for (Mode mode : Mode.values()) {
      if (mode.name().replace("_", "").equalsIgnoreCase(word)) {
        return mode;
      }
    }
    throw knobs.wrong(
        knob,
        Text.quoted(word) + " is not a mode; write Periodic, WaitForExit, OneShot or OnDemand");
  }

  private static List<Long> slots(String knob, Knobs knobs) throws InputException {
    List<Long> ids = new ArrayList<>();
    for (String id : knobs.list(knob)) {
      if (!id.matches("\\d{1,9}")) {
        throw knobs.wrong(knob, Text.quoted(id) + " is not a slot's number; write 1, 2 and so on");
      }
      ids.add(Long.valueOf(id));
    }
    return ids;
  }

  /** {@code A=1;B=2}, or {@code "A=1 B='two words'"}. */
  private static Map<String, String> environment(String knob, Knobs knobs) throws InputException {
    String text = knobs.verbatim(knob).orElse("");
    List<String> items =
        text.startsWith("\"") ? Words.arguments(text, knobs.place(knob)) : List.of(text.split(";"));
    Map<String, String> variables = new HashMap<>();
    for (String item : items) {
      String[] parts = Words.trimStart(item).split("=", 2);
      if (parts.length == 2 && IdVariables.isVariableName(parts[0])) {
        variables.put(parts[0], parts[1]);
      } else if (!item.isBlank()) {
        throw knobs.wrong(knob, Text.quoted(item) + " sets no variable; write NAME=value");
      }
    }
    return variables;
  }
}
