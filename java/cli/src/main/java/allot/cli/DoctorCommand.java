package allot.cli;

import allot.cli.client.AgentAddress;
import allot.cli.client.AgentClient;
import allot.cli.client.NoAgentException;
import allot.cli.client.Query;
import allot.cli.view.AdView;
import allot.cli.view.Checkup;
import allot.linux.host.CgroupMount;
import allot.linux.host.HostProbe;
import allot.linux.host.HostProbe.Survey;
import allot.linux.process.Self;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Checks the kernel, controllers, delegation, GPU driver, socket and configuration, and says"
          + " what can be enforced and why. For a fault it gives the cure, and exits 1.",
      "With no agent running it tries what one would, as you, and leaves nothing behind."
    })
final class DoctorCommand extends AgentCall {
  private static final Duration PATIENCE = Duration.ofSeconds(15);

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "The configuration to try, if no agent is running.")
  private @Nullable Path config;

  private final Checkup checkup = new Checkup();

  @Override
  public Integer call() throws IOException {
    Survey survey = HostProbe.survey(System.getenv());
    checkup.note("allot", Version.NUMBER + ", on Java " + System.getProperty("java.version"));
    AgentAddress address = AgentAddress.fromWrapper();
    Inspection inspect = new Inspection(checkup, survey, address);
    inspect.kernel();
    describeCgroups(survey.cgroups());
    inspect.controllers();
    inspect.driver();
    checkup.note("Socket", address.socket() + ", " + whose(address.kind()));
    inspect.socket();
    try {
      AgentClient client = new AgentClient(address, PATIENCE);
      AgentClient.Answer answer = client.askAndIdentify(Query.AGENT.message());
      AdView agent = views(Query.AGENT, answer.message()).get(0);
      describeAgent(agent);
      inspect.runningAgent(agent);
      // A configuration can run commands, so the agent's own word for who it is will not do.
      if (answer.fromSameUser()) {
        inspect.rereadConfiguration(agent);
      }
    } catch (NoAgentException e) {
      inspect.absentAgent();
      checkup.note("Agent", "what follows is what one started here, by you, would find");
      checkup.note("Machine", survey.host().topology().toString());
      checkup.notes("Machine", "warning: ", survey.skipped());
      new StartupCheck(survey.host(), checkup).run(Optional.ofNullable(config));
      inspect.delegationTo(Self.uid());
    } catch (IOException e) {
      inspect.silentAgent(Complaints.describe(e));
    }
    inspect.installation();
    print(checkup.lines());
    return checkup.hasFaults() ? 1 : 0;
  }

  private void describeCgroups(List<CgroupMount> mounts) {
    List<String> onVersion1 = new ArrayList<>();
    boolean hasVersion2 = false;
    for (CgroupMount mount : mounts) {
      if (mount.version() == 2) {
        hasVersion2 = true;
        String controllers = String.join(" ", mount.controllers());
        checkup.note(
            "cgroups",
            "v2 at "
                + mount.top()
                + ": "
                + (controllers.isEmpty() ? "no controllers" : controllers));
      } else {
        onVersion1.addAll(mount.controllers());
      }
    }
    if (!hasVersion2) {
      checkup.note("cgroups", "v2 is not mounted");
    }
    if (!onVersion1.isEmpty()) {
      checkup.note("cgroups", "v1, which allot only reads: " + String.join(" ", onVersion1));
    }
  }

  private static String whose(AgentAddress.Kind kind) {
    return switch (kind) {
      case NAMED -> "from ALLOT_SOCKET";
      case SYSTEM -> "the system agent's";
      case PERSONAL -> "your personal agent's, which does not coordinate with other users";
    };
  }

  private void describeAgent(AdView agent) {
    String version = agent.text("Version");
    checkup.note(
        "Agent",
        "version " + version + ", process " + agent.number("Pid") + ", uid " + agent.number("Uid"));
    checkup.note("Agent", "state in " + agent.text("StateDirectory"));
    if (config != null) {
      checkup.note("Agent", "warning: --config is not tried; see `allot config --check`");
    }
    checkup.describe(agent);
  }
}
