package allot.classad;

/** Every bound on an expression, which together keep one evaluation to milliseconds. */
public final class Limits {
  /** Characters in the text of one expression. */
  public static final int EXPRESSION_LENGTH = 256 * 1024;

  /** Characters in the text of a whole ad. */
  public static final int AD_LENGTH = 8 * 1024 * 1024;

  /** Levels of syntax above the innermost term. A chain such as {@code a || b || c} is one. */
  public static final int NESTING = 256;

  /** The same for text given to {@code eval()}, which is parsed on top of an evaluation's stack. */
  public static final int EVAL_NESTING = 32;

  /** Levels of evaluation, across attributes. This is also what ends a circular reference. */
  public static final int DEPTH = 600;

  /** Work in one evaluation: a step for each node, list element or few characters handled. */
  public static final int STEPS = 100_000;

  /** Characters in a string that a function makes. */
  public static final int STRING_LENGTH = 128 * 1024;

  /** Elements in a list that a function makes. */
  public static final int LIST_SIZE = 10_000;

  /** A regular expression's length with repetitions written out; operators count as several. */
  public static final int REGEX_SIZE = 4096;

  /** Levels of parentheses in a regular expression. */
  public static final int REGEX_NESTING = 50;

  static final int CHARACTERS_PER_STEP = 4;

  private Limits() {}
}
