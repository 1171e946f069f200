package allot.core.machine.reader;

import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.core.InputException;
import allot.core.Text;
import allot.core.config.Words;
import allot.core.knob.Knob;
import allot.core.knob.KnobName;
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
  private static final Knob LIST = Knob.STARTD_CRON_JOBLIST;

  private CronJobs() {}

  static List<CronJob> read(Knobs knobs, Amounts totals) throws InputException {
    List<CronJob> jobs = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    for (String name : knobs.list(LIST)) {
      if (!Words.isName(name)) {
        throw knobs.wrong(LIST, Text.quoted(name) + " is not a name; use letters, digits and _");
      }

      if (seen.add(Words.upper(name)) && isWanted(name, knobs, totals)) {
        jobs.add(job(name, knobs));
      }
      if (seen.size() > MOST_JOBS) {
        throw knobs.wrong(LIST, "it lists more than " + MOST_JOBS + " jobs; merge some scripts");
      }
    }
    return jobs;
  }

  private static boolean isWanted(String name, Knobs knobs, Amounts totals) throws InputException {
    if (knobs.text(Knob.CRON_METRICS.with(name)).isPresent()) {
      if (knobs
          .configuration
          .definition(Knob.CRON_METRICS.with(name).key())
          .orElseThrow()
          .isHandWritten()) {
        knobs.warn(
            Knob.CRON_METRICS.with(name),
            "allot does not gather "
                + Knob.CRON_METRICS.with(name)
                + ", so that script is not run");
      }
      return false;
    }
    Optional<Expr> condition = knobs.expression(Knob.CRON_CONDITION.with(name));
    ClassAd.Builder machine = ClassAd.builder().put("OpSys", "LINUX");
    totals.names().forEach(resource -> machine.put("Total" + resource, totals.get(resource)));
    if (condition.isPresent() && !knobs.evaluate(condition.get(), machine.build()).isTrue()) {
      knobs.warn(
          Knob.CRON_CONDITION.with(name),
          Knob.CRON_CONDITION.with(name) + " is not true here, so that script is not run");
      return false;
    }
    return true;
  }

  private static CronJob job(String name, Knobs knobs) throws InputException {
    Optional<String> executable = knobs.absolutePath(Knob.CRON_EXECUTABLE.with(name));
    if (executable.isEmpty()) {
      throw knobs.wrong(LIST, name + " has nothing to run; set " + Knob.CRON_EXECUTABLE.with(name));
    }
    List<String> command = new ArrayList<>(List.of(executable.get()));
    command.addAll(
        Words.arguments(
            knobs.verbatim(Knob.CRON_ARGS.with(name)).orElse(""),
            knobs.place(Knob.CRON_ARGS.with(name))));
    Mode mode = mode(Knob.CRON_MODE.with(name), knobs);
    long period = knobs.seconds(Knob.CRON_PERIOD.with(name), mode == Mode.PERIODIC ? 1 : 0);
    if (mode == Mode.PERIODIC && period == 0) {
      throw knobs.wrong(
          LIST,
          name
              + " is periodic but has no period; set "
              + Knob.CRON_PERIOD.with(name)
              + " = 5m, say");
    }
    String prefix = knobs.text(Knob.CRON_PREFIX.with(name)).orElse("").replace("\"", "");
    if (!ClassAd.isValidName(prefix + "x")) {
      throw knobs.wrong(
          Knob.CRON_PREFIX.with(name),
          Text.quoted(prefix) + " cannot start a name; use letters, digits and _");
    }
    KnobName limit = Knob.CRON_TIMEOUT.with(name);
    long timeout =
        mode == Mode.WAIT_FOR_EXIT && knobs.text(limit).isEmpty() ? 0 : knobs.seconds(limit, 0);
    return new CronJob(
        name,
        command,
        environment(Knob.CRON_ENV.with(name), knobs),
        knobs.absolutePath(Knob.CRON_CWD.with(name)),
        mode,
        period,
        prefix,
        slots(Knob.CRON_SLOTS.with(name), knobs),
        knobs.truth(Knob.CRON_KILL.with(name)),
        knobs.truth(Knob.CRON_RECONFIG_RERUN.with(name)),
        timeout == 0 ? OptionalLong.empty() : OptionalLong.of(timeout));
  }

  private static Mode mode(KnobName knob, Knobs knobs) throws InputException {
    String word = knobs.textOrDefault(knob);
    for (Mode mode : Mode.values()) {
      if (mode.name().replace("_", "").equalsIgnoreCase(word)) {
        return mode;
      }
    }
    throw knobs.wrong(
        knob,
        Text.quoted(word) + " is not a mode; write Periodic, WaitForExit, OneShot or OnDemand");
  }

  private static List<Long> slots(KnobName knob, Knobs knobs) throws InputException {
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
  private static Map<String, String> environment(KnobName knob, Knobs knobs) throws InputException {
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
