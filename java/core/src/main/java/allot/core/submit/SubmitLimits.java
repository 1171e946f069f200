package allot.core.submit;

/** The bounds on a submit description. The agent reads other users' text, so everything has one. */
public final class SubmitLimits {
  /** Of one file or variable. */
  public static final int MAX_SOURCE_BYTES = 1 << 20;

  /** Different commands, macros and attributes in one description; also options in a request. */
  public static final int MAX_NAMES = 1000;

  /** Of the expanded commands that make one job's ad, which the agent keeps and stores. */
  public static final int MAX_AD_CHARACTERS = 1 << 18;

  /** Resources in a request beyond the number of the machine's custom ones. Each is evaluated. */
  public static final int MAX_OTHER_RESOURCES = 16;

  /** For one job's macros. Fewer than a configuration has, since any user can spend them. */
  public static final int MAX_EXPANSION_STEPS = 1 << 20;

  /** Files and commands that one description includes, at any depth. */
  public static final int MAX_INCLUDES = 100;

  public static final int MAX_WARNINGS = 50;

  /** Characters of a file's name that a message shows. */
  static final int MAX_FILE_NAME = 500;

  /** Characters in the name of a command, macro or attribute. */
  public static final int MAX_NAME_LENGTH = 200;

  /** Of one {@code allot submit}. Each job is a process from then on, waiting or running. */
  public static final int MAX_JOBS = 10_000;

  /** Of the expanded commands of all those jobs, which are held until each has been checked. */
  public static final int MAX_SUBMISSION_CHARACTERS = 1 << 25;

  /** Of CPUs or a custom resource. Far below where sums and products could overflow. */
  public static final long MAX_COUNT = 1_000_000_000_000L;

  private SubmitLimits() {}
}
