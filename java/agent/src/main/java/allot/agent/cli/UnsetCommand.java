package allot.agent.cli;

import allot.agent.protocol.Message;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Undoes an `allot set`, so that the files' value holds. For administrators.")
final class UnsetCommand extends AgentCall {
  @Parameters(paramLabel = "NAME", description = "The name that was set.")
  private String name = "";

  @Override
  public Integer call() throws IOException {
    return tell(Message.fromClient("unset").add("name", name));
  }
}
