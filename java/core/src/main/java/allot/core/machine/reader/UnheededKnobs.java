package allot.core.machine.reader;

import allot.core.InputException;
import allot.core.config.Definition;
import allot.core.config.Words;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Warns of HTCondor policy that the configuration sets and allot does not carry out. */
public final class UnheededKnobs {
  /** Knobs, with {@code *} as a wildcard, and what allot does in their place. */
  public record Family(List<String> patterns, String instead) {
    Family(String patterns, String instead) {
      this(Words.split(patterns), instead);
    }
  }

  public static final List<Family> FAMILIES =
      List.of(
          new Family(
              "SUSPEND WANT_SUSPEND CONTINUE WANT_SUSPEND_VANILLA SUSPEND_VANILLA CONTINUE_VANILLA",
              "policy never suspends jobs; PREEMPT can end them, and `allot suspend` is by hand"),
          new Family("RANK", "only a --preemptible job is displaced; START can choose among jobs"),
          new Family(
              "IS_OWNER START_BACKFILL WithinResourceLimits APPEND_REQUIREMENTS APPEND_REQ_VANILLA",
              "START and SUBMIT_REQUIREMENT_* decide which jobs run"),
          new Family(
              "KILL KILL_VANILLA WANT_VACATE WANT_VACATE_VANILLA MachineMaxVacateTime MaxVacateTime",
              "a job has KILLING_TIMEOUT between SIGTERM and SIGKILL"),
          new Family(
              "WANT_HOLD PREEMPT_VANILLA SYSTEM_PERIODIC_HOLD SYSTEM_PERIODIC_REMOVE",
              "jobs are never held; only PREEMPT ends them"),
          new Family(
              "CGROUP_MEMORY_LIMIT_POLICY CGROUP_HARD_MEMORY_LIMIT* CGROUP_LOW_MEMORY_LIMIT*"
                  + " DISABLE_SWAP_FOR_JOB STARTER_RLIMIT_AS",
              "a job's limit is always its slot's Memory, with no swap"),
          new Family("BASE_CGROUP", "CGROUP_ROOT says where its cgroups go"),
          new Family("CONSUMPTION_*", "MODIFY_REQUEST_EXPR_* can round what a job takes"),
          new Family(
              "USER_JOB_WRAPPER STARTER_JOB_ENVIRONMENT JOB_RENICE_INCREMENT MOUNT_UNDER_SCRATCH"
                  + " SINGULARITY_JOB *_JOB_HOOK_KEYWORD SLOT*_USER",
              "a job runs as its caller started it"),
          new Family("SLOT*_EXECUTE", "all scratch space is under EXECUTE"),
          new Family("STARTD_SLOT_ATTRS STARTD_LATCH_EXPRS", "those attributes are not published"),
          new Family(
              "GROUP_PRIO_FACTOR* DEFAULT_PRIO_FACTOR GROUP_SORT_EXPR",
              "users are served by their recent use alone"),
          new Family(
              "GROUP_*_QUOTA",
              "a group's quota ends in the group's name, as in GROUP_MEMORY_QUOTA_physics"),
          new Family(
              "GROUP_*_QUOTA_* USER_QUOTA* USER_*_QUOTA*",
              "the word before _QUOTA must be Cpus, Memory, Disk or a resource of this machine"),
          new Family(
              "GROUP_* NEGOTIATOR.*_LIMIT",
              "it is not one of its quota knobs, which take no prefix"),
          new Family(
              "DEFRAG_RANK DEFRAG_CANCEL_REQUIREMENTS DEFRAG_DRAINING_SCHEDULE DEFRAG_DRAINING_START_EXPR",
              "the machine that wastes least drains until it is whole, with backfill and no eviction"),
          new Family(
              "STARTER_HIDE_GPU_DEVICES", "other jobs' GPUs are hidden wherever they can be"));

  private UnheededKnobs() {}

  /** What allot does instead, if this is such a knob. */
  static Optional<String> instead(String knob) {
    String general =
        knob.replaceFirst(
            "(?i)^(SLOT_TYPE_\\d+_|SLOT\\d+_|NEGOTIATOR\\.|STARTER\\.|DEFRAG\\.)", "");
    for (Family family : FAMILIES) {
      for (String pattern : family.patterns()) {
        if (Words.matches(pattern, general) || Words.matches(pattern, knob)) {
          return Optional.of(family.instead());
        }
      }
    }
    return Optional.empty();
  }

  /** Those without a wildcard. */
  static List<String> names() {
    return FAMILIES.stream()
        .flatMap(family -> family.patterns().stream())
        .filter(name -> !name.contains("*"))
        .toList();
  }

  static void warn(Knobs knobs) throws InputException {
    Set<String> used = knobs.lookup.consulted();
    for (Definition definition : knobs.configuration.definitions()) {
      String knob = definition.knob();
      if (!definition.isAssigned() || definition.text().isEmpty()) {
        continue;
      }
      Optional<String> instead = instead(knob);
      // A site's own macro, such as MEMORY_LIMIT, may only look like one of a family.
      boolean lookalike =
          used.contains(Words.upper(knob)) && names().stream().noneMatch(knob::equalsIgnoreCase);
      if (instead.isPresent() && !lookalike && !isHarmless(definition)) {
        knobs.lookup.warn(
            definition.place(),
            "allot does not act on " + definition.name() + ": " + instead.get());
      }
    }
  }

  /** Templates spell out much that only says what allot does anyway. */
  private static boolean isHarmless(Definition definition) {
    String text = definition.text();
    return !definition.isHandWritten()
        && switch (Words.upper(definition.knob())) {
          case "SUSPEND", "KILL" -> text.equals("False");
          case "WANT_SUSPEND", "CONTINUE", "WANT_VACATE", "IS_OWNER" -> true;
          default -> false;
        };
  }
}
