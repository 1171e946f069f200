package allot.cli;

import allot.agent.protocol.Message;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    description = {
      "Takes a silent machine out of the pool, with all that it is charged. For administrators.",
      "Be sure that its jobs have ended. If its agent comes back, it joins again."
    })
final class ForgetCommand extends BaseCommand {
  @Parameters(paramLabel = "MACHINE", description = "As `allot status --pool` names it.")
  private String machine = "";

  @Override
  int call() throws IOException {
    return tell(Message.fromClient("forget").add("machine", machine));
  }
}
