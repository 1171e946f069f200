package allot.cli;

import allot.agent.protocol.Message;
import allot.core.InputException;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Ends jobs: your own, or anyone's if you are an administrator.",
      "A running job gets SIGTERM, and SIGKILL after KILLING_TIMEOUT seconds."
    })
final class CancelCommand extends BaseCommand {
  @Mixin private JobOptions jobs = new JobOptions();

  @Option(
      names = "--reason",
      paramLabel = "TEXT",
      description = "What the jobs' owners are told, in their logs and in the history.")
  private String reason = "";

  @Override
  int call() throws IOException, InputException {
    Message cancel = jobs.message("cancel");
    return tell(reason.isEmpty() ? cancel : cancel.add("reason", reason));
  }
}
