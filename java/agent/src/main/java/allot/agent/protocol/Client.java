package allot.agent.protocol;

import allot.classad.ClassAd;
import allot.linux.event.Peer;
import java.util.Optional;

/** The other end of a connection, as those who answer it see it. */
public interface Client {
  Peer peer();

  boolean isOpen();

  /** Sends an answer that another will follow. */
  void send(Message message);

  /** Sends the last answer, and closes. */
  void answer(Message message);

  default void refuse(String message) {
    answer(Message.refusal(message));
  }

  /** Declines a message for now. A wrapper sends it again, for as long as its --wait allows. */
  void putOff(Message message, String reason);

  /** The same for a request that was found valid, and says whether it could still run. */
  void putOff(Message message, String reason, boolean runnable);

  /** Closes with no further answer. */
  void close();

  /** Sets what happens if the client goes before its last answer. */
  void whenLost(Runnable action);

  /** Why this client's user may have no further job waiting, if that is so. */
  Optional<String> whyQueueIsFull();

  /** Counts it as the connection of this waiting job, until it closes. */
  void takeWaitingPlace(ClassAd job);

  boolean hasWaited();
}
