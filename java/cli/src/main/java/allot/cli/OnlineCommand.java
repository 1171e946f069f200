package allot.cli;

import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    customSynopsis = "allot online ID [--machine NAME]",
    description = {
      "Undoes `allot offline`. For administrators.",
      "It also brings back a card that raised a fatal Xid, so reset that card first."
    })
final class OnlineCommand extends BaseCommand {
  @Parameters(paramLabel = "ID", description = OfflineCommand.ID)
  private String id = "";

  @Mixin private MachineOption machine = new MachineOption();

  @Override
  int call() throws IOException {
    return tell(machine.message("online").add("id", id));
  }
}
