package allot.cli;

import allot.agent.config.Locations;
import allot.agent.setup.SetupLoader;
import allot.cli.client.AgentAddress;
import allot.cli.client.AgentClient;
import allot.cli.client.NoAgentException;
import allot.cli.htcondor.CondorTools;
import allot.cli.htcondor.DemandLoop;
import allot.cli.htcondor.DropIn;
import allot.cli.htcondor.StartdCheck;
import allot.core.InputException;
import allot.core.Text;
import allot.core.htcondor.GroupLimits;
import allot.core.machine.Host;
import allot.linux.host.HostProbe;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

@Command(
    customSynopsis = "allot htcondor (install | remove | limits | demand) [OPTION...]",
    description = {
      "install adds allot to HTCondor's configuration on this machine, and remove takes it out."
          + " Run them as root on each execute node, access point and central manager.",
      "HTCondor runs the other two: limits prints the groups' caps as its configuration, and demand"
          + " is the startd's cron job for HTCONDOR_DEMAND."
    })
final class HtcondorCommand extends BaseCommand {
  @Parameters(paramLabel = "ACTION", description = "install, remove, limits or demand.")
  private String action = "";

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "HTCondor's config.d; by default the last of its LOCAL_CONFIG_DIR.")
  private @Nullable Path directory;

  @Option(
      names = "--socket",
      paramLabel = "PATH",
      description = "The agent's socket, if it is not the system's.")
  private String socket = "";

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "For limits: read this, and do not ask the agent.")
  private @Nullable Path config;

  @Option(
      names = "--bin",
      paramLabel = "DIR",
      description = "Where HTCondor's commands are, if not in PATH.")
  private String bin = "";

  @Override
  int call() throws IOException, InputException, InterruptedException {
    AgentClient agent = AgentClient.find().withShortTimeout();
    if (!socket.isEmpty()) {
      agent =
          new AgentClient(
              new AgentAddress(Path.of(socket), AgentAddress.Kind.NAMED), agent.timeout());
    }
    CondorTools tools = new CondorTools(bin);
    DropIn dropIn = new DropIn(tools, home(), line -> print(List.of(Text.printable(line))));
    switch (action) {
      case "install" ->
          dropIn.install(
              directory == null ? dropIn.defaultDirectory() : directory,
              Optional.of(agent.address())
                  .filter(address -> address.kind() == AgentAddress.Kind.NAMED)
                  .map(AgentAddress::socket));
      case "remove" -> dropIn.remove(directory == null ? dropIn.defaultDirectory() : directory);
      case "limits" -> print(limits(agent).configuration());
      case "demand" -> new DemandLoop(tools, agent, out()).run();
      default ->
          throw new ParameterException(
              spec.commandLine(),
              Text.quoted(action) + " is not install, remove, limits or demand");
    }
    return 0;
  }

  static Path home() throws IOException {
    return Path.of(System.getProperty("allot.home", "")).toRealPath();
  }

  /** A central manager may have only the files, and at boot it may be up before the agent. */
  private GroupLimits limits(AgentClient agent) throws IOException, InputException {
    if (config == null && agent.address().kind() != AgentAddress.Kind.PERSONAL) {
      try {
        return StartdCheck.limitsOf(agent);
      } catch (NoAgentException e) {
        print(List.of("# No agent is running, so these caps are those of allot's files."));
      }
    }
    Host host = HostProbe.detect(System.getenv());
    SetupLoader loader =
        new SetupLoader(Optional.ofNullable(config), System.getenv(), host, Locations.SYSTEM_STATE);
    return GroupLimits.of(loader.load(Map.of()).settings().quotas().caps());
  }
}
