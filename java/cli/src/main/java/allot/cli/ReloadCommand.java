package allot.cli;

import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    description = {
      "Makes the agent read its configuration again, as SIGHUP does. For administrators.",
      "Running jobs keep their slots. If the new configuration is bad, the old one stays."
    })
final class ReloadCommand extends BaseCommand {
  @Mixin private MachineOption machine = new MachineOption();

  @Override
  int call() throws IOException {
    return tell(machine.message("reload"));
  }
}
