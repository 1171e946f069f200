package allot.cli.slurm;

import allot.agent.protocol.Message;
import allot.cli.client.AgentClient;
import allot.core.InputException;
import allot.core.config.Words;
import allot.core.job.JobSelector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Cancels jobs. As in Slurm, one that has ended already is no error. */
record Scancel(SlurmOptions options) implements Shim {
  Scancel() {
    this(
        new SlurmOptions(
            "user,u= me name,n= account,A= state,t= signal,s= batch,b full,f quiet,Q",
            "partition,p= clusters,M= qos,q= verbose,v"));
  }

  @Override
  public List<String> run(List<String> operands, Consumer<String> warnings)
      throws IOException, InputException {
    if (!options.text("signal").orElse("KILL").matches("(?i)(SIG)?(KILL|TERM)|9|15")) {
      throw options.wrong(
          "signal", "allot only ends a job; to send another signal, use kill under `allot attach`");
    }
    List<String> ids = new ArrayList<>();
    operands.forEach(word -> ids.addAll(word.contains("[") ? List.of(word) : Words.list(word)));
    if (ids.stream().anyMatch(id -> id.contains("."))) {
      throw new InputException(
          "allot cancels whole jobs, not steps; leave out the dot and what follows");
    }
    if (ids.isEmpty()
        && Stream.of("user", "me", "name", "account", "state").noneMatch(options::has)) {
      throw new InputException("No job identification provided");
    }
    List<SlurmJob> jobs = ids.isEmpty() ? SlurmJobs.queued() : SlurmJobs.withIds(ids);
    boolean anyone = !ids.isEmpty() || options.has("user");
    change(
        "cancel",
        SlurmJobs.narrowed(jobs, options, "state").stream()
            .filter(job -> !job.state().hasEnded() && (anyone || job.isOwn()))
            .toList());
    if (!options.has("quiet")) {
      SlurmJobs.requireAll(ids, jobs);
    }
    return List.of();
  }

  /** Sends a message about these jobs, if there are any. */
  static void change(String kind, List<SlurmJob> jobs) throws IOException, InputException {
    if (!jobs.isEmpty()) {
      Message message = Message.fromClient(kind);
      JobSelector.of(SlurmJobs.numbers(jobs)).writeTo(message::add);
      Message answer = AgentClient.find().ask(message);
      if (AgentClient.exitStatus(answer, 0) != 0) {
        throw new InputException(String.join("; ", answer.all("message")));
      }
    }
  }
}
