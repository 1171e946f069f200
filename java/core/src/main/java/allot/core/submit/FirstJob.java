package allot.core.submit;

import allot.core.InputException;
import allot.core.config.Line;
import java.util.ArrayList;
import java.util.List;

/** Reads a description as one request: that of the first job that it queues, or would. */
final class FirstJob {
  /** What {@code condor_submit -dry-run} calls the cluster. */
  private static final long CLUSTER = 1;

  private FirstJob() {}

  static JobAdBuilder ofFile(
      SourceFile file, Resources resources, SubmitEnvironment environment, List<String> warnings)
      throws InputException {
    List<Line> lines = Inputs.lines(file);
    if (lines.isEmpty()) {
      warnings.add(Inputs.label(file) + ": there are no commands in it");
    }
    return read(lines, file.name(), resources, false, environment, warnings);
  }

  static JobAdBuilder ofFragments(
      List<Line> fragments, Resources resources, boolean gpusAskedElsewhere, List<String> warnings)
      throws InputException {
    List<Line> lines = new ArrayList<>();
    for (Line fragment : fragments) {
      lines.addAll(Inputs.linesOfFragment(fragment));
    }
    return read(lines, "", resources, gpusAskedElsewhere, new EmptyEnvironment(), warnings);
  }

  /** The name of the file is empty if the lines are not a file's. */
  private static JobAdBuilder read(
      List<Line> lines,
      String file,
      Resources resources,
      boolean gpusAskedElsewhere,
      SubmitEnvironment environment,
      List<String> warnings)
      throws InputException {
    Description description = new Description(file, CLUSTER, environment);
    Statements statements = new Statements(lines, description, environment);
    QueueStatement queue = statements.nextQueue();
    List<Line> unread = statements.unread();
    if (queue != null) {
      long jobs = bindFirstItem(queue, description.macros(), environment);
      if (jobs != 1 || unread.stream().anyMatch(Statements::isQueue)) {
        description.warn(
            queue.place()
                + ": this is read as the request of one job, the first; `allot submit` obeys queue");
      } else {
        unread.stream()
            .filter(line -> line.text().indexOf('=') > 0)
            .findFirst()
            .ifPresent(line -> description.warn(UnusedCommands.afterLastQueue(line.place())));
      }
    }
    description.markQueued();
    JobAdBuilder builder = JobAd.read(description, resources, gpusAskedElsewhere);
    UnusedCommands.warn(description, resources, !file.isEmpty(), unread);
    warnings.addAll(description.warnings());
    return builder;
  }

  /** Returns how many jobs the statement queues, or -1 if that cannot be known here. */
  private static long bindFirstItem(
      QueueStatement queue, SubmitMacros macros, SubmitEnvironment environment)
      throws InputException {
    // Without its header, not even the names of a table's variables are known.
    if (queue.needsEnvironment() && environment.submitter().isEmpty() && queue.table() == null) {
      macros.bind(queue.variables(), null, queue.place());
      return -1;
    }
    QueueItems items = QueueItems.of(queue, environment);
    int[] rows = queue.slice().positions(items.rows().size()).toArray();
    macros.moveTo(new SubmitMacros.Position(0, rows.length == 0 ? 0 : rows[0], 0));
    List<String> first = rows.length == 0 ? List.of() : items.rows().get(rows[0]);
    macros.bind(items.variables(), first, queue.place());
    return (long) rows.length * queue.count();
  }
}
