package allot.core;

/**
 * Where some input came from.
 *
 * @param source a file, a variable or an option, as its author would name it
 * @param line counted from 1, or 0 where the source has no lines
 */
public record Place(String source, int line) {
  public static Place of(String source) {
    return new Place(source, 0);
  }

  /** A mistake that was made here. */
  public InputException error(String causeAndCure) {
    return new InputException(this, causeAndCure);
  }

  @Override
  public String toString() {
    return line == 0 ? source : source + ", line " + line;
  }
}
