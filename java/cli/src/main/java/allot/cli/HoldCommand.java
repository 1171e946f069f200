package allot.cli;

import allot.cli.client.AgentClient;
import allot.core.InputException;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "Keeps submitted jobs that wait from starting, until `allot release`.")
final class HoldCommand extends BaseCommand {
  @Mixin private JobOptions jobs = new JobOptions();

  @Override
  int call() throws IOException, InputException {
    return show(AgentClient.find().askOrStart(jobs.message("hold")));
  }
}
