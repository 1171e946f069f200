package allot.classad;

/** Ends a whole evaluation, so that not even {@code isError} can carry on past a limit. */
final class Aborted extends RuntimeException {
  Aborted(String message) {
    super(message, null, false, false);
  }
}
