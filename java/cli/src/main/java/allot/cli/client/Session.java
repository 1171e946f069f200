package allot.cli.client;

import allot.agent.protocol.Message;
import allot.cli.view.AdView;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * All that a command uses of its surroundings, if it can run in the agent as well as in the
 * caller's own JVM.
 */
public interface Session {
  /** As {@link AgentClient#ask(Message)}. */
  Message ask(Message question) throws IOException;

  /** As {@link AgentClient#askOrStart(Message)}. */
  Message askOrStart(Message question) throws IOException;

  /** As {@link PatientClient#ask}. */
  Message askPatiently(Message question, Consumer<String> say)
      throws IOException, InterruptedException;

  /** The jobs, with those of other users' arguments that the caller can see in {@code ps}. */
  List<AdView> withArguments(List<AdView> jobs) throws IOException;

  /** Makes local time the caller's, for the expressions that are evaluated from now on. */
  void useCallersTimeZone() throws IOException;

  boolean errorsGoToTerminal() throws IOException;

  /** Sleeps. Or it ends the command, which is then run again with this as its {@link #state}. */
  void pause(long millis, String state) throws IOException, InterruptedException;

  /** What the command gave to its last {@link #pause}, if it is being run again. */
  Optional<String> state();
}
