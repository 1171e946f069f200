package allot.cli;

import allot.agent.protocol.Message;
import allot.core.InputException;
import allot.core.job.JobSelector;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** JOBS, for a command that acts on jobs and so must be told which. */
final class JobOptions extends JobFilter {
  @Option(
      names = {"--constraint", "-constraint", "-const"},
      paramLabel = "EXPR",
      description = "Only the jobs for which this ClassAd expression is true.")
  private List<String> constraints = new ArrayList<>();

  @Option(names = "--all", description = "All of your own jobs.")
  private boolean all;

  JobSelector selector() throws InputException {
    JobSelector selector = selector(all, Listing.parse("--constraint", constraints));
    if (selector.equals(JobSelector.ANY)) {
      throw new InputException(
          "say which jobs: a number, a range such as 12-20, --name, --user, --failed,"
              + " --constraint, or --all for all of your own");
    }
    return selector;
  }

  /** A message of this kind about the jobs. */
  Message message(String kind) throws InputException {
    Message message = Message.fromClient(kind);
    selector().writeTo(message::add);
    return message;
  }
}
