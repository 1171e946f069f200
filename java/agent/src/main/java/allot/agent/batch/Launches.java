package allot.agent.batch;

import allot.core.batch.JobCommand;
import allot.core.job.JobSelector.Range;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What starts some neighbouring jobs, as one reading of the store gave it. It never goes stale.
 *
 * @param items lines of {@code --each}, by job
 */
record Launches(List<Command> commands, Map<Long, String> items) {
  /**
   * One batch's.
   *
   * @param context the same for batches whose submitters' contexts are
   */
  record Command(Range numbers, String context, JobCommand command, boolean hasItems) {}

  /** One job's. */
  record Launch(String context, JobCommand command, Optional<String> item) {}

  Optional<Launch> find(long job) {
    for (Command batch : commands) {
      if (batch.numbers().first() <= job && job <= batch.numbers().last()) {
        Optional<String> item = Optional.ofNullable(items.get(job));
        return batch.hasItems() && item.isEmpty()
            ? Optional.empty()
            : Optional.of(new Launch(batch.context(), batch.command(), item));
      }
    }
    return Optional.empty();
  }

  Launch require(long job) throws NoSuchFileException {
    return find(job).orElseThrow(Launches::missing);
  }

  static NoSuchFileException missing() {
    return new NoSuchFileException("its command is no longer in the agent's state directory");
  }
}
