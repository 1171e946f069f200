package allot.core.job;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import java.util.List;
import java.util.Set;

/** Jobs that a person sits at: shells, and whatever says so in its request. */
public final class InteractiveJobs {
  public static final String ATTRIBUTE = "InteractiveJob";

  private static final Set<String> SHELLS =
      Set.of(
          "sh", "bash", "dash", "zsh", "ksh", "csh", "tcsh", "fish", "nu", "xonsh", "allot-sshd");
  private static final Set<String> SHELL_OPTIONS = Set.of("-i", "-l", "-il", "-li", "--login");

  private InteractiveJobs() {}

  public static boolean isInteractive(ClassAd job) {
    return Evaluator.attribute(ATTRIBUTE, job, ClassAd.EMPTY, 0).isTrue();
  }

  /** Marks a job whose command is a shell with no script, unless its request has said otherwise. */
  public static ClassAd marked(ClassAd job, List<String> command) {
    return job.lookup(ATTRIBUTE) == null && !command.isEmpty() && isShell(command)
        ? job.toBuilder().put(ATTRIBUTE, true).build()
        : job;
  }

  private static boolean isShell(List<String> command) {
    String program = command.get(0);
    return SHELLS.contains(program.substring(program.lastIndexOf('/') + 1))
        && SHELL_OPTIONS.containsAll(command.subList(1, command.size()));
  }
}
