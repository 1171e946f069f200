package allot.cli;

import allot.classad.ClassAd;
import allot.cli.client.AgentClient;
import allot.cli.client.Query;
import allot.cli.view.StartdAd;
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
    ClassAd ad;
    try {
      AgentClient agent = AgentClient.find().withShortTimeout();
      ad = StartdAd.of(agent.ask(Query.AGENT).get(0), agent.ask(Query.SLOTS));
    } catch (IOException e) {
      ad = StartdAd.withoutAgent(Complaints.describe(e));
    }
    print(ad.toLong().lines().toList());
    return 0;
  }
}
