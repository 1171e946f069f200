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
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    customSynopsis = "allot queue [JOB...] " + Listing.SYNOPSIS,
    description = "Shows each running job with its slot, and each waiting job with the reason.",
    preprocessor = Listing.StyleSuffix.class)
final class QueueCommand extends AgentCall {
  @Parameters(paramLabel = "JOB", description = "Only the jobs with these numbers.")
  private List<String> jobs = new ArrayList<>();

  @Mixin private Listing listing = new Listing();

  @Override
  public Integer call() throws IOException, InputException {
    listing.check();
    List<Long> wanted = new ArrayList<>();
    for (String job : jobs) {
      wanted.add(JobNumber.parse(job));
    }
    List<AdView> shown = new ArrayList<>();
    for (AdView job : allJobs()) {
      if ((wanted.isEmpty() || wanted.contains(job.number("ClusterId"))) && listing.admits(job)) {
        shown.add(job);
      }
    }
    Optional<List<String>> lines = listing.render(shown);
    print(lines.isPresent() ? lines.get() : JobTable.render(shown));
    return 0;
  }

  /** A personal agent leaves when it has no jobs, so one is started only if records are left. */
  private static List<AdView> allJobs() throws IOException {
    AgentClient agent = AgentClient.find();
    try {
      return views(Query.JOBS, agent.ask(Query.JOBS.message()));
    } catch (NoAgentException e) {
      if (agent.address().kind() != AgentAddress.Kind.PERSONAL) {
        throw e;
      }
      String[] records = agent.address().socket().resolveSibling("state/records").toFile().list();
      return records == null || records.length == 0
          ? List.of()
          : views(Query.JOBS, agent.askOrStart(Query.JOBS.message()));
    }
  }
}
