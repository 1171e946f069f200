package allot.classad;

/** Ends a whole evaluation, so that not even {@code isError} can carry on past a limit. */
final class LimitExceeded extends RuntimeException {
  LimitExceeded(String message) {
    super(message, null, false, false);
  }
}
