package allot.cli;

import allot.agent.protocol.Message;
import allot.cli.client.AgentClient;
import allot.core.htcondor.StartdAttributes;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
    customSynopsis = "allot startd-cron",
    description = {
      "Prints the agent's state as attributes for HTCondor's STARTD_CRON.",
      "If no agent answers, AllotReady is false and the exit status is still 0."
    })
final class StartdCronCommand extends BaseCommand {
  @Override
  int call() {
    try {
      print(AgentClient.find().withShortTimeout().ask(Message.fromClient("startd")).all("line"));
    } catch (IOException e) {
      print(StartdAttributes.withoutAgent(Complaints.describe(e)).toLong().lines().toList());
    }
    return 0;
  }
}
