package allot.cli;

import allot.agent.protocol.Message;
import allot.core.InputException;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = {
      "Ends jobs: your own, or anyone's if you are an administrator.",
      "A running job gets SIGTERM, and SIGKILL after KILLING_TIMEOUT seconds."
    })
final class CancelCommand extends BaseCommand {
  @Parameters(arity = "1..*", paramLabel = "JOB", description = "A number from `allot queue`.")
  private List<String> jobs = List.of();

  @Option(names = "--reason", paramLabel = "TEXT", description = "What their owners are told.")
  private String reason = "";

  @Override
  int call() throws IOException, InputException {
    Message cancel = Message.fromClient("cancel").addAll("job", JobNumber.parseAll(jobs));
    return tell(reason.isEmpty() ? cancel : cancel.add("reason", reason));
  }
}
