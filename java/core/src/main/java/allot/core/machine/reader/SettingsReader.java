package allot.core.machine.reader;

import allot.classad.Expr;
import allot.classad.Value;
import allot.core.InputException;
import allot.core.Text;
import allot.core.config.Words;
import allot.core.machine.Enforcement;
import allot.core.machine.Lending;
import allot.core.machine.LoginShare;
import allot.core.machine.Settings;
import allot.core.machine.ShortJobs;
import allot.core.quota.MemberList;
import allot.core.resource.Amounts;
import allot.core.submit.Sizes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** Reads the knobs that concern the agent as a whole. */
final class SettingsReader {
  private SettingsReader() {}

  static Settings read(Knobs knobs, Amounts totals, LoginShare logins) throws InputException {
    long maxRuntime = knobs.seconds("JOB_DEFAULT_MAXRUNTIME", 0).orElse(0);
    return new Settings(
        knobs.isFirstChoice("ENFORCEMENT", "best", "strict")
            ? Enforcement.BEST
            : Enforcement.STRICT,
        knobs.absolutePath("CGROUP_ROOT"),
        knobs.list("MOVABLE_CGROUPS"),
        MemberList.parse(knobs.text("ADMINISTRATORS").orElse("")),
        knobs.isAssigned("EXECUTE") ? knobs.absolutePath("EXECUTE") : Optional.empty(),
        maxRuntime == 0 ? OptionalLong.empty() : OptionalLong.of(maxRuntime),
        knobs.seconds("KILLING_TIMEOUT", 0).orElse(30),
        maxProcesses(knobs),
        knobs.truth("OOM_KILLS_WHOLE_JOB", true),
        knobs.expression("MEMORY_FOLLOWS_USE").orElse(Expr.of(Value.of(false))),
        knobs.truth("DEVICE_FENCE", false),
        defaultRequests(knobs, totals),
        threadVariables(knobs),
        knobs.seconds("POLLING_INTERVAL", 1).orElse(5),
        UserLimitKnobs.read(knobs),
        CronJobs.read(knobs, totals),
        settable(knobs),
        QuotaReader.read(knobs, totals),
        QuotaReader.ordering(knobs),
        SubmitTemplateKnobs.read(knobs),
        SubmitRequirementKnobs.read(knobs),
        shortJobs(knobs),
        logins,
        lending(knobs),
        ReportingKnobs.read(knobs));
  }

  private static Lending lending(Knobs knobs) throws InputException {
    return new Lending(
        knobs.truth("PREEMPTIBLE_OVER_QUOTA", false),
        knobs.seconds("GPU_IDLE_TIME", 0).orElse(0),
        knobs.seconds("JOB_WARNING_TIME", 1).orElse(300));
  }

  private static ShortJobs shortJobs(Knobs knobs) throws InputException {
    long interactive = knobs.seconds("INTERACTIVE_DEFAULT_MAXRUNTIME", 0).orElse(0);
    return new ShortJobs(
        knobs.integer("SHORT_JOB_GPUS", 0, Integer.MAX_VALUE).orElse(0),
        knobs.seconds("SHORT_JOB_MAXRUNTIME", 1).orElse(3600),
        interactive == 0 ? OptionalLong.empty() : OptionalLong.of(interactive));
  }

  private static Expr maxProcesses(Knobs knobs) throws InputException {
    String knob = "JOB_MAX_PROCESSES";
    Expr limit =
        knobs.expression(knob).orElseThrow(() -> knobs.wrong(knob, "it is empty; write a number"));
    if (limit instanceof Expr.Literal) {
      return Expr.of(Value.of(knobs.integer(knob, 1, Integer.MAX_VALUE).orElseThrow()));
    }
    return limit;
  }

  private static Map<String, Expr> defaultRequests(Knobs knobs, Amounts totals)
      throws InputException {
    Map<String, Expr> defaults = new HashMap<>();
    defaults.put(Amounts.CPUS, Expr.of(Value.of(1)));
    defaults.put(Amounts.MEMORY, Expr.of(Value.of(128)));
    for (String resource : totals.names()) {
      String knob = "JOB_DEFAULT_REQUEST" + Words.upper(resource);
      String text = knobs.text(knob).orElse("");
      knobs.refuseGroupedDigits(knob, text);
      boolean memory = resource.equals(Amounts.MEMORY);
      if ((memory || resource.equals(Amounts.DISK)) && Knobs.hasUnit(text)) {
        long unit = memory ? Sizes.MIB : Sizes.KIB;
        defaults.put(resource, Expr.of(Value.of(knobs.sizeWithUnit(knob, text, unit))));
      } else {
        knobs.expression(knob).ifPresent(expr -> defaults.put(resource, expr));
      }
    }
    return defaults;
  }

  private static List<String> threadVariables(Knobs knobs) throws InputException {
    String knob = "STARTER_NUM_THREADS_ENV_VARS";
    List<String> names = knobs.list(knob);
    for (String name : names) {
      if (!IdVariables.isVariableName(name)) {
        throw knobs.wrong(knob, Text.quoted(name) + " cannot name a variable; list only names");
      }
    }
    return names.stream().distinct().toList();
  }

  /** Only administrators may set anything, so HTCondor's levels of authority are all one here. */
  private static List<String> settable(Knobs knobs) throws InputException {
    List<String> patterns = new ArrayList<>();
    for (String prefix : List.of("SETTABLE_ATTRS_", "STARTD_SETTABLE_ATTRS_")) {
      for (String level : knobs.suffixes(prefix)) {
        patterns.addAll(knobs.list(prefix + level));
      }
    }
    return patterns;
  }
}
