package allot.core.submit;

import allot.core.InputException;
import allot.core.submit.Submission.Job;
import java.util.ArrayList;
import java.util.List;

/** Makes the jobs of one queue statement after another. */
final class JobCollector {
  private final Description description;
  private final Resources resources;
  private final SubmitEnvironment environment;
  private final List<Job> jobs = new ArrayList<>();
  private long characters;

  JobCollector(Description description, Resources resources, SubmitEnvironment environment) {
    this.description = description;
    this.resources = resources;
    this.environment = environment;
  }

  List<Job> all() {
    return List.copyOf(jobs);
  }

  void add(QueueStatement queue) throws InputException {
    QueueItems items = QueueItems.of(queue, environment);
    int[] rows = queue.slice().positions(items.rows().size()).toArray();
    long count = (long) rows.length * queue.count();
    if (jobs.size() + count > SubmitLimits.MAX_JOBS) {
      throw new InputException(
          queue.place(),
          "this makes more than " + SubmitLimits.MAX_JOBS + " jobs; submit them in parts");
    }
    if (count == 0) {
      description.warn(queue.place() + ": this queues no job");
    }
    SubmitMacros macros = description.macros();
    for (int row : rows) {
      macros.bind(items.variables(), items.rows().get(row), queue.place());
      for (int step = 0; step < queue.count(); step++) {
        macros.moveTo(new SubmitMacros.Position(jobs.size(), row, step));
        macros.renewBudget();
        jobs.add(job(queue));
      }
    }
    macros.unbind();
  }

  private Job job(QueueStatement queue) throws InputException {
    Launch launch = Launch.read(description, queue);
    takeCommands(queue);
    JobAdBuilder builder = JobAd.read(description, resources, false);
    List<String> warnings = new ArrayList<>();
    RequestCheck.settle(builder, resources, warnings);
    warnings.forEach(description::warn);
    return new Job(
        launch, takeCommands(queue).stream().map(JobCollector::line).toList(), queue.place());
  }

  private List<Command> takeCommands(QueueStatement queue) throws InputException {
    List<Command> commands = description.drainTaken();
    characters += commands.stream().mapToLong(Command::length).sum();
    if (characters > SubmitLimits.MAX_SUBMISSION_CHARACTERS) {
      throw new InputException(
          queue.place(),
          "the jobs' commands come to more than "
              + SubmitLimits.MAX_SUBMISSION_CHARACTERS
              + " characters; submit them in parts");
    }
    return commands;
  }

  /** The empty macro keeps a final backslash from continuing the line. */
  private static String line(Command command) {
    String value = SubmitMacros.literal(command.value()).replace('\n', ' ').replace('\r', ' ');
    return command.name() + " = " + value + (value.endsWith("\\") ? "$()" : "");
  }
}
