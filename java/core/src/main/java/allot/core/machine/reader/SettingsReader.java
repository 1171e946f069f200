package allot.core.machine.reader;

import allot.classad.Expr;
import allot.classad.Value;
import allot.core.InputException;
import allot.core.Text;
import allot.core.config.Words;
import allot.core.knob.Knob;
import allot.core.knob.KnobName;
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
    long maxRuntime = knobs.seconds(Knob.JOB_DEFAULT_MAXRUNTIME, 0);
    return new Settings(
        knobs.isFirstChoice(Knob.ENFORCEMENT, "best", "strict")
            ? Enforcement.BEST
            : Enforcement.STRICT,
        knobs.absolutePath(Knob.CGROUP_ROOT),
        knobs.list(Knob.MOVABLE_CGROUPS),
        MemberList.parse(knobs.text(Knob.ADMINISTRATORS).orElse("")),
        knobs.isAssigned(Knob.EXECUTE) ? knobs.absolutePath(Knob.EXECUTE) : Optional.empty(),
        maxRuntime == 0 ? OptionalLong.empty() : OptionalLong.of(maxRuntime),
        knobs.seconds(Knob.KILLING_TIMEOUT, 0),
        maxProcesses(knobs),
        knobs.truth(Knob.OOM_KILLS_WHOLE_JOB),
        knobs.expressionOrDefault(Knob.MEMORY_FOLLOWS_USE),
        knobs.truth(Knob.DEVICE_FENCE),
        defaultRequests(knobs, totals),
        threadVariables(knobs),
        knobs.seconds(Knob.POLLING_INTERVAL, 1),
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
        knobs.truth(Knob.PREEMPTIBLE_OVER_QUOTA),
        knobs.seconds(Knob.GPU_IDLE_TIME, 0),
        knobs.seconds(Knob.JOB_WARNING_TIME, 1));
  }

  private static ShortJobs shortJobs(Knobs knobs) throws InputException {
    long interactive = knobs.seconds(Knob.INTERACTIVE_DEFAULT_MAXRUNTIME, 0);
    return new ShortJobs(
        knobs.integer(Knob.SHORT_JOB_GPUS, 0, Integer.MAX_VALUE),
        knobs.seconds(Knob.SHORT_JOB_MAXRUNTIME, 1),
        interactive == 0 ? OptionalLong.empty() : OptionalLong.of(interactive));
  }

  private static Expr maxProcesses(Knobs knobs) throws InputException {
    Knob knob = Knob.JOB_MAX_PROCESSES;
    Expr limit =
        knobs.expression(knob).orElseThrow(() -> knobs.wrong(knob, "it is empty; write a number"));
    if (limit instanceof Expr.Literal) {
      return Expr.of(Value.of(knobs.integer(knob, 1, Integer.MAX_VALUE)));
    }
    return limit;
  }

  private static Map<String, Expr> defaultRequests(Knobs knobs, Amounts totals)
      throws InputException {
    Map<String, Expr> defaults = new HashMap<>();
    defaults.put(Amounts.CPUS, Knobs.defaultOf(Knob.JOB_DEFAULT_REQUESTCPUS));
    defaults.put(Amounts.MEMORY, Knobs.defaultOf(Knob.JOB_DEFAULT_REQUESTMEMORY));
    for (String resource : totals.names()) {
      KnobName knob = Knob.JOB_DEFAULT_REQUEST.with(Words.upper(resource));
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
    Knob knob = Knob.STARTER_NUM_THREADS_ENV_VARS;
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
    for (KnobName family : List.of(Knob.SETTABLE_ATTRS, Knob.SETTABLE_ATTRS.prefixed("STARTD_"))) {
      for (String level : knobs.suffixes(family.stem())) {
        patterns.addAll(knobs.list(family.with(level)));
      }
    }
    return patterns;
  }
}
