package allot.cli;

import allot.core.InputException;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = {"Lets suspended jobs go on."})
final class ResumeCommand extends BaseCommand {
  @Mixin private JobOptions jobs = new JobOptions();

  @Override
  int call() throws IOException, InputException {
    return tell(jobs.message("resume"));
  }
}
