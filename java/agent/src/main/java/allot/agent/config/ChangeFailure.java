package allot.agent.config;

import allot.agent.loop.Errors;
import allot.agent.protocol.Message;
import allot.core.InputException;
import java.io.IOException;
import org.slf4j.Logger;

/** What an administrator is told of a change that could not be made. */
public final class ChangeFailure {
  private ChangeFailure() {}

  /** Logs the failure too, with its stack if it is a bug. */
  public static Message refusal(Exception error, Logger log) {
    boolean expected = error instanceof InputException || error instanceof IOException;
    String message = Errors.describe(error) + "; nothing was changed";
    log.warn(message, expected ? null : error);
    return Message.refusal(message);
  }
}
