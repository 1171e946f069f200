package allot.cli;

import allot.classad.Expr;
import allot.core.InputException;
import allot.core.job.JobSelector;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** JOBS, for a command whose {@link Listing} has the constraint. Others use {@link JobOptions}. */
class JobFilter {
  @Parameters(
      paramLabel = "JOBS",
      description = "Numbers and ranges from `allot queue`, such as 12 or 12-211.")
  private List<String> numbers = List.of();

  @Option(names = "--name", paramLabel = "TEXT", description = "Only the jobs with this name.")
  private @Nullable String name;

  @Option(
      names = {"--user", "-u"},
      paramLabel = "NAME",
      description = "Only this user's jobs.")
  private @Nullable String user;

  @Option(names = "--me", description = "Only your own jobs.")
  private boolean me;

  @Option(names = "--failed", description = "Only the jobs that ended other than by exit 0.")
  private boolean failed;

  /** The jobs that are meant, where {@code all} is the command's {@code --all}. */
  final JobSelector selector(boolean all, List<Expr> constraints) throws InputException {
    if (user != null && (me || all)) {
      throw new InputException(
          (me ? "--me" : "--all") + " means your own jobs, so it cannot go with --user");
    }
    List<JobSelector.Range> ranges = new ArrayList<>();
    for (String text : numbers) {
      ranges.add(JobSelector.Range.parse(text));
    }
    return new JobSelector(
        ranges,
        Optional.ofNullable(name),
        Optional.ofNullable(user),
        me || all,
        failed,
        constraints);
  }
}
