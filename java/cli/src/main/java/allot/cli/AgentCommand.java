package allot.cli;

import allot.agent.config.Locations;
import allot.agent.startup.Agent;
import allot.agent.startup.CommandLifetime;
import allot.agent.startup.Lifetime;
import allot.agent.startup.LogStream;
import allot.agent.startup.ResidentLifetime;
import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.Text;
import allot.linux.files.FileNames;
import allot.linux.process.Invocation;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = {
      "Runs the agent in the foreground, with its log on standard error. SIGHUP reloads its"
          + " configuration. SIGTERM stops it, and its jobs run on for the next agent to adopt.",
      "With a command, it serves that command alone, and then waits for the jobs that it submitted."
          + " Other jobs are stopped."
    },
    customSynopsis = "allot agent [--config FILE] [--socket PATH] [--state DIR] [-- COMMAND...]")
final class AgentCommand extends BaseCommand {
  private static final String LOG = "org.slf4j.simpleLogger.";

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "Default: ALLOT_CONFIG, else /etc/allot/allot.conf, else the shipped file.")
  private @Nullable Path config;

  @Option(
      names = "--socket",
      paramLabel = "PATH",
      description = "Default: ALLOT_SOCKET, else /run/allot/socket for root.")
  private @Nullable Path socket;

  @Option(
      names = "--state",
      paramLabel = "DIR",
      description = "Default: /var/lib/allot for the system agent, else PATH.state.")
  private @Nullable Path state;

  @Option(names = "--personal", hidden = true)
  private boolean personal;

  @Parameters(paramLabel = "COMMAND", description = "Run with ALLOT_SOCKET set to this agent.")
  private List<String> command = List.of();

  @Override
  int call() throws IOException, InputException {
    boolean resident = command.isEmpty();
    if (resident && spec.commandLine().getParseResult().originalArgs().contains("--")) {
      throw new InputException("there is no command after --; name one, or leave out the --");
    }
    requireText("--socket", socket);
    requireText("--state", state);
    configureLog(resident);
    Locations locations =
        resident ? Locations.forResident(socket, state) : Locations.forCommand(socket, state);
    Lifetime lifetime = resident ? new ResidentLifetime(personal) : new CommandLifetime(command);
    ClassAd facts =
        ClassAd.builder().put("Version", Version.NUMBER).put("Personal", personal).build();
    PrintStream direct = System.err;
    try (LogStream log = new LogStream(direct)) {
      System.setErr(new PrintStream(log, true, StandardCharsets.UTF_8));
      AgentRenderer renderer = new AgentRenderer(Runtime.getRuntime().maxMemory());
      return Agent.run(
          new Agent.Options(Optional.ofNullable(config), locations, facts, renderer), lifetime);
    } finally {
      System.setErr(direct);
    }
  }

  /** Jobs are told these paths, in ads and variables. */
  private static void requireText(String option, @Nullable Path path)
      throws InputException, IOException {
    if (path != null) {
      Path whole = Invocation.directory().resolve(path);
      if (!FileNames.name(whole).equals(whole.toString())) {
        throw new InputException(
            option + ": " + Text.quoted(FileNames.name(whole)) + " is not UTF-8; choose another");
      }
    }
  }

  /** A command's agent shares the user's terminal, so it leaves out the times and ordinary jobs. */
  private static void configureLog(boolean resident) {
    System.getProperties().putIfAbsent(LOG + "showThreadName", "false");
    System.getProperties().putIfAbsent(LOG + "showLogName", "false");
    System.getProperties().putIfAbsent(LOG + "showDateTime", Boolean.toString(resident));
    System.getProperties().putIfAbsent(LOG + "dateTimeFormat", "yyyy-MM-dd'T'HH:mm:ssXXX");
    System.getProperties().putIfAbsent(LOG + "log.jobs", resident ? "info" : "warn");
  }
}
