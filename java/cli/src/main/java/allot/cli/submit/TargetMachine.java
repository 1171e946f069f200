package allot.cli.submit;

import allot.agent.protocol.Message;
import allot.cli.client.AgentClient;
import allot.cli.client.Query;
import allot.cli.client.RefusedException;
import allot.cli.view.AdView;
import allot.core.InputException;
import allot.core.submit.Submission.Job;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The machine that the jobs are for, as its agent describes it. */
public record TargetMachine(AgentClient agent) {
  /** Starts a personal agent, if one is needed. */
  public List<String> customResources() throws IOException {
    return agent.askOrStart(Query.SLOTS).stream()
        .findFirst()
        .map(AdView::customResources)
        .orElse(List.of());
  }

  /** Asks about each different request, and fails on the first that would be refused. */
  public void requireRunnable(List<Job> jobs, List<String> options)
      throws IOException, InputException {
    Set<List<String>> asked = new HashSet<>();
    for (int process = 0; process < jobs.size(); process++) {
      Job job = jobs.get(process);
      Optional<String> refusal =
          asked.add(job.request()) ? refusal(job, options) : Optional.empty();
      if (refusal.isPresent()) {
        String which = jobs.size() == 1 ? "" : "the job with $(Process) = " + process + ": ";
        throw new InputException(job.queuedAt(), "no job was started: " + which + refusal.get());
      }
    }
  }

  private Optional<String> refusal(Job job, List<String> options) throws IOException {
    Message question = Message.fromClient("explain");
    job.request().forEach(line -> question.add("option", "append=" + line));
    try {
      return agent.ask(question.addAll("option", options)).text("never");
    } catch (RefusedException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }
}
