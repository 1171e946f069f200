package allot.cli;

import allot.cli.client.AgentAddress;
import allot.cli.client.AgentClient;
import allot.cli.client.NoAgentException;
import allot.cli.client.Query;
import allot.cli.view.AdView;
import allot.cli.view.JobTable;
import allot.core.InputException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    customSynopsis = "allot queue [JOB...] " + Listing.SYNOPSIS,
    description = "Shows each running job with its slot, and each waiting job with the reason.",
    preprocessor = Listing.StyleSuffix.class)
final class QueueCommand extends BaseCommand {
  @Parameters(paramLabel = "JOB", description = "Only the jobs with these numbers.")
  private List<String> jobs = List.of();

  @Mixin private Listing listing = new Listing();

  @Override
  int call() throws IOException, InputException {
    listing.check();
    List<String> wanted = JobNumber.parseAll(jobs);
    List<AdView> ads = new ArrayList<>(allJobs());
    ads.removeIf(
        job -> !jobs.isEmpty() && !wanted.contains(Long.toString(job.number("ClusterId"))));
    print(listing.render(ads, JobTable::render));
    return 0;
  }

  /** A personal agent leaves when it has no jobs, so one is started only if records are left. */
  private static List<AdView> allJobs() throws IOException {
    AgentClient agent = AgentClient.find();
    try {
      return agent.ask(Query.JOBS);
    } catch (NoAgentException e) {
      if (agent.address().kind() != AgentAddress.Kind.PERSONAL) {
        throw e;
      }
      String[] records = agent.address().socket().resolveSibling("state/records").toFile().list();
      return records == null || records.length == 0 ? List.of() : agent.askOrStart(Query.JOBS);
    }
  }
}
