package allot.cli;

import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(description = "Undoes an `allot set`, so that the files' value holds. For administrators.")
final class UnsetCommand extends BaseCommand {
  @Parameters(paramLabel = "NAME", description = "The name that was set.")
  private String name = "";

  @Mixin private MachineOption machine = new MachineOption();

  @Override
  int call() throws IOException {
    return tell(machine.message("unset").add("name", name));
  }
}
