package allot.cli;

import allot.cli.client.AgentClient;
import allot.cli.client.NoAgentException;
import allot.cli.client.Query;
import allot.cli.htcondor.CondorTools;
import allot.cli.htcondor.StartdCheck;
import allot.cli.view.AdView;
import allot.cli.view.Checkup;
import allot.core.job.ExitStatus;
import allot.linux.host.HostProbe;
import allot.linux.host.HostProbe.Survey;
import allot.linux.process.Self;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Checks the kernel, controllers, delegation, GPU driver, socket and configuration, and says"
          + " what can be enforced and why. For a fault it gives the cure, and exits 1.",
      "Beside HTCondor, it also names each difference between the agent and the live startd.",
      "With no agent running it tries what one would, as you, and leaves nothing behind."
    })
final class DoctorCommand extends BaseCommand {

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "The configuration to try, if no agent is running.")
  private @Nullable Path config;

  private final Checkup checkup = new Checkup();

  @Override
  int call() throws IOException {
    Survey survey = HostProbe.survey(System.getenv());
    checkup.note("allot", Version.NUMBER + ", on Java " + System.getProperty("java.version"));
    AgentClient client = AgentClient.find().withShortTimeout();
    Inspection inspect = new Inspection(checkup, survey, client.address());
    inspect.machine();
    try {
      AgentClient.Answer answer = client.askAndIdentify(Query.AGENT.freshMessage());
      AdView agent = Query.AGENT.ads(answer.message()).get(0);
      describeAgent(agent);
      inspect.runningAgent(agent);
      new StartdCheck(new CondorTools(""), client, HtcondorCommand.home(), checkup).run();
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
    return checkup.hasFaults() ? ExitStatus.NEGATIVE : 0;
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
