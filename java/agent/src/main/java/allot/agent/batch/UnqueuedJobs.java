package allot.agent.batch;

import allot.agent.protocol.Message;
import allot.core.InputException;
import allot.core.batch.JobCommand;
import allot.core.batch.SubmitOptions;
import allot.core.job.Origin;
import allot.core.slot.Machine;
import java.util.Optional;
import java.util.OptionalLong;

/** The answer to a caller that starts its jobs itself, as parts of whatever holds it. */
final class UnqueuedJobs {
  /** Each is two processes from the start. */
  private static final int MOST_JOBS = 1000;

  /** Of all their commands, which are in one answer. */
  private static final long MOST_LENGTH = 16 << 20;

  private UnqueuedJobs() {}

  /** The reason is absent if the caller could have queued them, but asked for {@code --inside}. */
  static Message answer(SubmitMessage read, Optional<String> reason, Origin origin, Machine machine)
      throws InputException {
    SubmitOptions options = read.parts().get(0).options();
    if (options.has("inside") && origin.equals(Origin.ANYWHERE) && reason.isEmpty()) {
      throw new InputException(
          "--inside divides the job around this command, and there is none; leave it out");
    }
    String why =
        reason
            .map(text -> text + ", so the agent cannot start jobs for it")
            .orElse("the jobs of --inside are not queued on the machine");
    if (read.count() > MOST_JOBS) {
      throw new InputException(
          why + ", and the caller can itself start only " + MOST_JOBS + " at a time");
    }
    Message answer = new Message("unqueued");
    if (!options.has("inside")) {
      answer.add(
          "message",
          why
              + "; they are the caller's own processes, as with --inside, and end with what holds it");
    }
    if (read.parts().stream().anyMatch(part -> part.options().has("retries"))) {
      answer.add("message", "only the queue retries a job, so each of these has one attempt");
    }
    long length = 0;
    for (SubmitMessage.Part part : read.parts()) {
      Optional<String> option = part.options().needingTheQueue();
      if (option.isPresent()) {
        throw new InputException(
            why
                + ", and "
                + option.get()
                + " needs the queue; leave it out, or submit from a login");
      }
      boolean append = part.array().isPresent() && part.command().sharesAFile();
      for (int i = 0; i < part.count(); i++) {
        JobCommand command = commandOf(part, i, machine.host().hostname());
        length += command.length(0);
        if (length > MOST_LENGTH) {
          throw new InputException(
              why
                  + ", and the commands that the caller starts itself may have 16 MiB in all; submit fewer at a time");
        }
        CommandFormat.spawning(i, "", command, append).addTo(answer);
      }
    }
    return answer;
  }

  private static JobCommand commandOf(SubmitMessage.Part part, int position, String host) {
    OptionalLong index =
        part.array().isEmpty()
            ? OptionalLong.empty()
            : OptionalLong.of(part.array().get().at(position));
    JobCommand asked = part.command();
    // No number is known yet by which to name a directory for the logs.
    return JobCommand.of(
            asked.arguments(),
            asked.directory(),
            part.options(),
            asked.clearEnvironment(),
            asked.set(),
            false)
        .expand(
            JobCommand.patterns(part.job().ad(), index, host),
            index,
            part.items().isEmpty() ? Optional.empty() : Optional.of(part.items().get(position)));
  }
}
