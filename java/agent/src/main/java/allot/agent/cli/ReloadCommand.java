package allot.agent.cli;

import allot.agent.protocol.Message;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
    description = {
      "Makes the agent read its configuration again, as SIGHUP does. For administrators.",
      "Running jobs keep their slots. If the new configuration is bad, the old one stays."
    })
final class ReloadCommand extends AgentCall {
  @Override
  public Integer call() throws IOException {
    return tell(Message.fromClient("reload"));
  }
}
