package allot.classad;

/** Text that is not a ClassAd expression. The message has the column, the cause and the cure. */
public final class SyntaxException extends Exception {
  private final int line;
  private final int column;
  private final String problem;

  SyntaxException(int line, int column, String problem) {
    super((line > 1 ? "line " + line + ", " : "") + "column " + column + ": " + problem);
    this.line = line;
    this.column = column;
    this.problem = problem;
  }

  /** Counted from 1. */
  public int line() {
    return line;
  }

  /** Counted from 1. */
  public int column() {
    return column;
  }

  /** The cause and the cure, without the place. */
  public String problem() {
    return problem;
  }
}
