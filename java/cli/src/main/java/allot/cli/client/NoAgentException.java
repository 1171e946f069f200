package allot.cli.client;

import java.io.IOException;

/** Nothing listens on the socket. The message names it, and says how to start an agent. */
public final class NoAgentException extends IOException {
  NoAgentException(AgentAddress address, IOException cause) {
    super("no agent is listening on " + address.socket() + "; " + address.howToStart(), cause);
  }
}
