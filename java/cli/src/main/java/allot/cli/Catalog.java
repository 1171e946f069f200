package allot.cli;

import allot.core.Text;
import allot.core.config.NearMiss;
import allot.linux.files.FileNames;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The list of commands, for the dispatcher, {@code allot --help}, man pages and completion. */
public final class Catalog {
  private static final String HELP =
      """
      allot divides one Linux machine among jobs, and holds each job to its share.

      Usage: allot COMMAND [ARGUMENT...]
         as in allot run -c 4 -m 8G -- python train.py

      Commands:
      %s
      `allot COMMAND --help` gives a command's options, and `allot --version` the version.
      """;

  private static final Map<String, String> SUMMARIES = new LinkedHashMap<>();
  private static final Map<String, Class<? extends BaseCommand>> TYPES = new HashMap<>();

  static {
    SUMMARIES.put("run", "wait for a slot, then run a command in it and supervise it");
    SUMMARIES.put("exec", "wait for a slot, then become the command: same process id");
    SUMMARIES.put("attach", "run a shell or a command inside your running job");
    add("status", StatusCommand.class, "show the slots and what is free");
    add("queue", QueueCommand.class, "show the jobs, and why each one waits");
    add("top", TopCommand.class, "watch who holds what, and who waits");
    add("history", HistoryCommand.class, "show how finished jobs went");
    add("report", ReportCommand.class, "add up who held and used what");
    add("submit", SubmitCommand.class, "queue a command, an array or a submit file");
    add("wait", WaitCommand.class, "wait until jobs have ended");
    add("logs", LogsCommand.class, "print a submitted job's output");
    add("hold", HoldCommand.class, "keep submitted jobs from starting");
    add("release", ReleaseCommand.class, "let held jobs start");
    add("retry", RetryCommand.class, "queue failed jobs again");
    add("explain", ExplainCommand.class, "say why a job waits, or whether a request would run");
    add("cancel", CancelCommand.class, "end jobs, running or waiting");
    add("suspend", SuspendCommand.class, "pause running jobs");
    add("resume", ResumeCommand.class, "let suspended jobs go on");
    add("update", UpdateCommand.class, "change a job's CPUs, memory or time");
    add("quota", QuotaCommand.class, "show the quotas, and users' fair share");
    add("offline", OfflineCommand.class, "keep a card or a resource from jobs");
    add("online", OnlineCommand.class, "offer an offline card or resource again");
    add("drain", DrainCommand.class, "let the machine, or some CPUs, empty");
    add("reserve", ReserveCommand.class, "keep resources for a user or group");
    add("doctor", DoctorCommand.class, "check the machine, and say how to mend faults");
    add("set", SetCommand.class, "change a setting of the running agent");
    add("unset", UnsetCommand.class, "undo a change made with set");
    add("reload", ReloadCommand.class, "apply the configuration files again");
    add("unfence", UnfenceCommand.class, "lift the device fence and the limits on logins");
    add("pick", PickCommand.class, "print the pool's best machine for a job");
    add("forget", ForgetCommand.class, "take a silent machine out of the pool");
    add("shims", ShimsCommand.class, "print a directory with Slurm's commands");
    add("eval", EvalCommand.class, "evaluate ClassAd expressions");
    add("config", ConfigCommand.class, "show or check the configuration");
    add("htcondor", HtcondorCommand.class, "set allot up in HTCondor, or take it out");
    add("startd-cron", StartdCronCommand.class, "print the state for HTCondor");
    add("agent", AgentCommand.class, "run the agent");
  }

  private Catalog() {}

  private static void add(String name, Class<? extends BaseCommand> type, String summary) {
    SUMMARIES.put(name, summary);
    TYPES.put(name, type);
  }

  /** Each command that {@code allot --help} lists, in order, with its summary. */
  public static Map<String, String> summaries() {
    return Collections.unmodifiableMap(SUMMARIES);
  }

  static boolean isTheWrappers(String name) {
    return SUMMARIES.containsKey(name) && !TYPES.containsKey(name);
  }

  /** Empty for an unknown command, and for one that the wrapper handles. */
  public static Optional<CommandSpec> specOf(String name) {
    Class<?> type = TYPES.get(name);
    if (type == null) {
      return Optional.empty();
    }
    CommandLine line = new CommandLine(type);
    // An argument that starts with @ is the user's text, never a file of more arguments.
    line.setExpandAtFiles(false);
    line.registerConverter(Path.class, FileNames::path);
    line.setCommandName("allot " + name);
    line.setUsageHelpWidth(100).setUsageHelpLongOptionsMaxWidth(28).setSeparator("=");
    CommandSpec spec = line.getCommandSpec();
    spec.usageMessage().sortOptions(false).sortSynopsis(false);
    spec.addOption(
        OptionSpec.builder("-h", "--help").usageHelp(true).description("Show this.").build());
    return Optional.of(spec);
  }

  static String help() {
    StringBuilder list = new StringBuilder();
    SUMMARIES.forEach((name, summary) -> list.append(String.format("  %-11s %s\n", name, summary)));
    return HELP.formatted(list);
  }

  static String unknown(String name) {
    List<String> names = List.copyOf(SUMMARIES.keySet());
    String cure =
        names.stream()
            .filter(known -> isShortOrLongFor(name, known))
            .findFirst()
            .or(() -> NearMiss.among(names, name))
            .map(meant -> "did you mean `allot " + meant + "`?")
            .orElse("`allot --help` lists them, and `allot run COMMAND` runs a program");
    return "there is no command " + Text.quoted(name) + "; " + cure;
  }

  /** Such as q, STATUS or configure. */
  private static boolean isShortOrLongFor(String typed, String known) {
    int shared = Math.min(typed.length(), known.length());
    return shared > 0 && typed.regionMatches(true, 0, known, 0, shared);
  }
}
