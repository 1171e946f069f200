package allot.core;

/** Something that a person wrote is wrong. The message gives the place, the cause and the cure. */
public final class InputException extends Exception {
  public InputException(String message) {
    super(message);
  }

  public InputException(Place place, String message) {
    super(place + ": " + message);
  }
}
