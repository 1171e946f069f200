package allot.core.config;

/** The bounds that keep any configuration from stalling the agent or filling its memory. */
public final class ConfigLimits {
  /** In one file, or in one command's output. */
  public static final int FILE_BYTES = 1 << 20;

  /** Files, commands and templates read for one configuration. */
  public static final int SOURCES = 1000;

  /** Distinct macros that a configuration may set. */
  public static final int MACROS = 20_000;

  /** Includes and templates within each other. */
  public static final int INCLUDE_DEPTH = 20;

  /** Conditionals within each other. */
  public static final int IF_DEPTH = 64;

  /** Macros within each other. */
  public static final int MACRO_DEPTH = 64;

  /** In one value, before or after expansion. */
  public static final int VALUE_CHARACTERS = 1 << 18;

  /** Characters read or produced in all, which stops what doubles without growing. */
  public static final long STEPS = 1L << 25;

  private ConfigLimits() {}
}
