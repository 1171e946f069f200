package allot.cli;

import allot.agent.protocol.Message;
import allot.cli.client.AgentAddress;
import allot.cli.client.NoAgentException;
import allot.cli.client.Query;
import allot.cli.view.AdView;
import allot.cli.view.JobTable;
import allot.core.InputException;
import allot.core.job.JobSelector;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    customSynopsis = "allot queue [JOBS] " + Listing.SYNOPSIS,
    description = "Shows each running job with its slot, and each waiting job with the reason.",
    preprocessor = Listing.StyleSuffix.class)
final class QueueCommand extends BaseCommand {
  @Mixin private JobFilter jobs = new JobFilter();

  @Option(names = "--all", description = "All of your own jobs, as with --me.")
  private boolean all;

  @Mixin private Listing listing = new Listing();

  @Override
  int call() throws IOException, InputException {
    listing.check(session);
    Message query = Query.JOBS.message();
    JobSelector selector = jobs.selector(all, List.of());
    selector.writeTo(query::add);
    print(listing.render(ask(query), ads -> JobTable.render(ads, selector.ranges().isEmpty())));
    return 0;
  }

  /** A personal agent leaves when it has no jobs, so none is started just to say that. */
  private List<AdView> ask(Message query) throws IOException {
    try {
      Message answer = session.ask(query);
      answer.all("message").forEach(this::say);
      return session.withArguments(Query.adsIn(answer));
    } catch (NoAgentException e) {
      if (AgentAddress.fromWrapper().kind() != AgentAddress.Kind.PERSONAL) {
        throw e;
      }
      return List.of();
    }
  }
}
