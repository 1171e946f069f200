package allot.cli.submit;

import allot.agent.protocol.Message;
import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Value;
import allot.cli.client.AgentClient;
import allot.cli.client.Query;
import allot.cli.client.RefusedException;
import allot.core.InputException;
import allot.core.config.Words;
import allot.core.submit.Submission.Job;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The machine that the jobs are for, as its agent describes it. */
public final class TargetMachine {
  private static final List<String> STANDARD_RESOURCES = List.of("cpus", "memory", "disk", "swap");

  private final AgentClient agent;
  private final ClassAd anySlot;

  public TargetMachine(AgentClient agent) throws IOException {
    this.agent = agent;
    List<ClassAd> slots = Query.SLOTS.ads(agent.askOrStart(Query.SLOTS.message()));
    anySlot = slots.isEmpty() ? ClassAd.EMPTY : slots.get(0);
  }

  public List<String> customResources() {
    Value names = Evaluator.attribute("MachineResources", anySlot, ClassAd.EMPTY, 0);
    return Words.split(names.string().orElse("")).stream()
        .filter(name -> STANDARD_RESOURCES.stream().noneMatch(name::equalsIgnoreCase))
        .toList();
  }

  /** Asks about each different request, and fails on the first that would be refused. */
  public void requireRunnable(List<Job> jobs) throws IOException, InputException {
    Set<List<String>> asked = new HashSet<>();
    for (int process = 0; process < jobs.size(); process++) {
      Job job = jobs.get(process);
      Optional<String> refusal = asked.add(job.request()) ? refusal(job) : Optional.empty();
      if (refusal.isPresent()) {
        String which = jobs.size() == 1 ? "" : "the job with $(Process) = " + process + ": ";
        throw new InputException(job.queuedAt(), "no job was started: " + which + refusal.get());
      }
    }
  }

  private Optional<String> refusal(Job job) throws IOException {
    Message question = Message.fromClient("explain");
    job.request().forEach(line -> question.add("option", "append=" + line));
    try {
      return agent.ask(question).text("never");
    } catch (RefusedException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }
}
