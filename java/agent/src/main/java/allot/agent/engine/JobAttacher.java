package allot.agent.engine;

import allot.agent.loop.Errors;
import allot.agent.protocol.Client;
import allot.agent.protocol.Message;
import allot.core.InputException;
import allot.core.job.JobAds;
import allot.core.job.Origin;
import allot.core.lifecycle.State;
import allot.linux.enforce.Enclosure;
import allot.linux.process.Caller;
import java.io.IOException;
import java.util.Optional;

/** Puts a further process of a job's owner into the running job, for {@code allot attach}. */
public record JobAttacher(Engine engine) {
  public void attach(Client client, long number) throws IOException, InputException {
    LiveJob job = engine.registry.job(number);
    if (job == null || !(job.state() instanceof State.Running)) {
      throw new InputException("job " + number + " is not running; `allot queue` lists the jobs");
    }
    if (job.uid() != client.peer().uid()) {
      throw new InputException(
          "job %s belongs to %s; only its owner may attach to it"
              .formatted(number, JobAds.owner(job.record.job().ad())));
    }
    if (job.suspension().isActive()) {
      throw new InputException("job " + number + " is suspended; attach once it runs again");
    }
    Caller caller = Caller.identify(client.peer(), false);
    try {
      requireFree(caller, job);
    } catch (IOException | InputException e) {
      caller.close();
      throw e;
    }
    Enclosure enclosure = job.enclosure();
    // In turn with the job's clean-up, which therefore finds the process if it got in.
    job.executor.perform(
        () -> {
          try (caller) {
            enclosure.attach(caller.process());
          }
        },
        () -> answer(client, job),
        error -> client.refuse("cannot attach to job " + number + ": " + Errors.describe(error)));
  }

  /** Attaching takes no process out of a slot, or out of another engine's job. */
  private void requireFree(Caller caller, LiveJob job) throws IOException, InputException {
    Origin origin = new CallerLocator(engine).of(caller);
    for (LiveJob around = job; around != null; around = around.parent) {
      Origin place = around.record.job().origin();
      if (origin.equals(new Origin.InsideJob(around.number))
          || (origin instanceof Origin.InsideEngine ours
              && place instanceof Origin.InsideEngine theirs
              && ours.description().equals(theirs.description()))) {
        return;
      }
    }
    Optional<String> holder =
        origin instanceof Origin.InsideJob other
            ? Optional.of("job " + other.number())
            : engine
                .services
                .enforcer()
                .holderOf(caller, engine.machine().settings().movableCgroups());
    if (holder.isPresent()) {
      throw new InputException(
          "the caller is inside %s, which it may not leave; attach from outside that"
              .formatted(holder.get()));
    }
  }

  private void answer(Client client, LiveJob job) {
    if (job.state() instanceof State.Running) {
      Message go = engine.launcher.instructions(job);
      client.answer(go.add("process", job.record.requester().process().pid()));
    } else {
      client.refuse("job " + job.number + " has just ended");
    }
  }
}
