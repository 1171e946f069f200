package allot.cli.client;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;

/** The socket that a command uses, and why that one. */
public record AgentAddress(Path socket, Kind kind) {
  /** Where the socket's path came from. */
  public enum Kind {
    NAMED("from ALLOT_SOCKET"),
    SYSTEM("the system agent's"),
    PERSONAL("your personal agent's, which does not coordinate with other users");

    public final String description;

    Kind(String description) {
      this.description = description;
    }
  }

  /** The wrapper alone chooses the socket, so that every command finds the agent that run does. */
  public static AgentAddress fromWrapper() throws IOException {
    String socket = System.getProperty("allot.socket");
    if (socket == null) {
      throw new IOException("no socket was chosen; start this command through bin/allot");
    }
    String kind = System.getProperty("allot.socket.kind", "named");
    return new AgentAddress(Path.of(socket), Kind.valueOf(kind.toUpperCase(Locale.ROOT)));
  }

  public String howToStart() {
    return switch (kind) {
      case NAMED ->
          "ALLOT_SOCKET names it: unset that, or start one with `allot agent --socket "
              + socket
              + " --state DIR`";
      case SYSTEM ->
          "an administrator starts it with `sudo systemctl start allot`, or as root with `allot agent`";
      case PERSONAL -> "`allot run` or `allot status` starts your personal agent";
    };
  }
}
