package allot.core.submit;

import allot.core.InputException;
import allot.core.Place;
import allot.core.config.Line;
import java.util.ArrayList;
import java.util.List;

/** Every job that a submit file queues, read and checked as far as its text allows. */
public record Submission(List<Job> jobs, List<String> warnings) {

  /**
   * One job, with its macros expanded.
   *
   * @param request lines for {@code allot run -a}, which expand to themselves
   * @param queuedAt its queue statement
   */
  public record Job(Launch launch, List<String> request, Place queuedAt) {}

  /**
   * Reads a whole file, for a machine with these custom resources.
   *
   * @param definitions {@code NAME=VALUE} from the command line, read before the file
   * @param cluster the value of {@code $(Cluster)}
   */
  public static Submission read(
      SourceFile file,
      List<String> definitions,
      long cluster,
      List<String> customResourceNames,
      SubmitEnvironment environment)
      throws InputException {
    List<Line> lines = new ArrayList<>();
    for (String definition : definitions) {
      lines.addAll(Inputs.linesOfFragment(new Line(definition, Place.of("the command line"))));
    }
    lines.addAll(Inputs.lines(file));
    Description description = new Description(file.name(), cluster, environment);
    Resources resources = new Resources(customResourceNames);
    JobCollector jobs = new JobCollector(description, resources, environment);
    Statements statements = new Statements(lines, description, environment);
    QueueStatement queue = statements.nextQueue();
    if (queue == null) {
      throw new InputException(
          Place.of(Inputs.label(file)), "there is no queue statement; end the file with `queue`");
    }
    for (; queue != null; queue = statements.nextQueue()) {
      jobs.add(queue);
      description.markQueued();
    }
    if (!jobs.all().isEmpty()) {
      UnusedCommands.warn(description, resources, true, lines);
    }
    return new Submission(jobs.all(), description.warnings());
  }
}
