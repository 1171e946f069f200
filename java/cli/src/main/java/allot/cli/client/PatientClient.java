package allot.cli.client;

import allot.agent.protocol.Message;
import java.io.IOException;
import java.util.function.Consumer;

/** Asks again until an agent answers, for a command that must outlast the agent's restart. */
public final class PatientClient {
  private static final long PAUSE_MILLIS = 200;

  /** An agent that has never answered may not exist, so it gets only this many tries. */
  private static final int FIRST_TRIES = 25;

  private final AgentClient agent;
  private final Consumer<String> say;
  private boolean reached;

  public PatientClient(AgentClient agent, Consumer<String> say) {
    this(agent, say, false);
  }

  /** With {@code reached}, for a command that has had an answer in another process. */
  PatientClient(AgentClient agent, Consumer<String> say, boolean reached) {
    this.reached = reached;
    this.agent = agent;
    this.say = say;
  }

  public Message ask(Message question) throws IOException, InterruptedException {
    for (int tries = 1; ; tries++) {
      try {
        Message answer = agent.askOrStart(question);
        reached = true;
        return answer;
      } catch (RefusedException e) {
        throw e;
      } catch (IOException e) {
        if (!reached && tries == FIRST_TRIES) {
          throw e;
        }
        if (reached && tries == 1) {
          say.accept("lost the agent; waiting for it to come back");
        }
        Thread.sleep(PAUSE_MILLIS);
      }
    }
  }
}
