package allot.cli;

import allot.agent.protocol.Message;
import allot.core.InputException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    description = {
      "Ends jobs: your own, or anyone's if you are an administrator.",
      "A running job gets SIGTERM, and SIGKILL after KILLING_TIMEOUT seconds."
    })
final class CancelCommand extends AgentCall {
  @Parameters(arity = "1..*", paramLabel = "JOB", description = "A number from `allot queue`.")
  private List<String> jobs = new ArrayList<>();

  @Override
  public Integer call() throws IOException, InputException {
    Message message = Message.fromClient("cancel");
    for (String job : jobs) {
      message.add("job", JobNumber.parse(job));
    }
    return tell(message);
  }
}
