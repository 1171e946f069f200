package allot.cli;

import allot.classad.ClassAd;
import allot.cli.client.AgentAddress;
import allot.cli.client.AgentClient;
import allot.cli.client.Query;
import allot.cli.view.AdView;
import allot.cli.view.StartdAd;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    customSynopsis = "allot startd-cron",
    description = {
      "Prints the agent's state as attributes for HTCondor's STARTD_CRON.",
      "If no agent answers, AllotReady is false and the exit status is still 0."
    })
final class StartdCronCommand extends AgentCall {
  /** Well within a cron period, so that a hung agent is published as not ready. */
  private static final Duration PATIENCE = Duration.ofSeconds(15);

  @Override
  public Integer call() {
    ClassAd ad;
    try {
      AgentClient agent = new AgentClient(AgentAddress.fromWrapper(), PATIENCE);
      ad = StartdAd.of(ask(agent, Query.AGENT).get(0), ask(agent, Query.SLOTS));
    } catch (IOException e) {
      ad = StartdAd.withoutAgent(Complaints.describe(e));
    }
    print(ad.toLong().lines().toList());
    return 0;
  }

  private static List<AdView> ask(AgentClient agent, Query query) throws IOException {
    return views(query, agent.ask(query.message()));
  }
}
