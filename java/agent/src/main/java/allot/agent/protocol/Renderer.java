package allot.agent.protocol;

import java.util.function.UnaryOperator;

/** Runs a command line on a caller's behalf, and gives what its wrapper should print. */
public interface Renderer {
  /**
   * Answers a {@code render} message. It is called on a worker.
   *
   * @param agent gives the answer to a question, as the caller would have got it
   */
  Message render(Message request, UnaryOperator<Message> agent);
}
