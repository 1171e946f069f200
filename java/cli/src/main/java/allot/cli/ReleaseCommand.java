package allot.cli;

import allot.cli.client.AgentClient;
import allot.core.InputException;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "Lets held jobs start.")
final class ReleaseCommand extends BaseCommand {
  @Mixin private JobOptions jobs = new JobOptions();

  @Override
  int call() throws IOException, InputException {
    return show(AgentClient.find().askOrStart(jobs.message("release")));
  }
}
