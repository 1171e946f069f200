package allot.core.job;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The exit statuses that are allot's own, and not a job's. Each needs a {@link Meaning}. */
public final class ExitStatus {
  /** What the manual says of a status. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.FIELD)
  public @interface Meaning {
    String value();
  }

  @Meaning(
      "A negative answer: a job that `wait` waited for has failed, `doctor` has found a fault, `config` was given an undefined name, or `history` a number that it lacks. Slurm's shims use it for every error.")
  public static final int NEGATIVE = 1;

  @Meaning(
      "Not now; try again later. There was no slot within `--wait` or under `--no-wait`, the job gave way to another, or the user is at one of the agent's limits.")
  public static final int NOT_NOW = 75;

  @Meaning("The job reached its time limit.")
  public static final int TIME_LIMIT = 124;

  @Meaning("Bad usage, a refused request, or a failure of allot. The message says which.")
  public static final int REFUSED = 125;

  @Meaning("The command cannot be executed. This is checked before the job waits.")
  public static final int NOT_EXECUTABLE = 126;

  @Meaning("The command, or its interpreter, was not found. This is checked before the job waits.")
  public static final int NOT_FOUND = 127;

  @Meaning(
      "The job was killed for memory. A shell shows the same after any other SIGKILL, as for disk.")
  public static final int OUT_OF_MEMORY = 137;

  private ExitStatus() {}
}
