package allot.cli;

import allot.core.InputException;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    description = {
      "Pauses running jobs until `allot resume`.",
      "They keep their slots, and the time does not count against their limits."
    })
final class SuspendCommand extends BaseCommand {
  @Mixin private JobOptions jobs = new JobOptions();

  @Override
  int call() throws IOException, InputException {
    return tell(jobs.message("suspend"));
  }
}
