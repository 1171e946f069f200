package allot.cli;

import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    customSynopsis = "allot offline ID --reason TEXT [--machine NAME]",
    description = {
      "Keeps a card or a custom resource from new jobs until `allot online`. For administrators.",
      "Running jobs keep what they hold. It lasts through restarts and reboots."
    })
final class OfflineCommand extends BaseCommand {
  static final String ID =
      "A card's index, id or UUID; a resource's name, one of its ids, or RESOURCE=ID.";

  @Parameters(paramLabel = "ID", description = ID)
  private String id = "";

  @Option(
      names = "--reason",
      paramLabel = "TEXT",
      required = true,
      description = "What users are told.")
  private String reason = "";

  @Mixin private MachineOption machine = new MachineOption();

  @Override
  int call() throws IOException {
    return tell(machine.message("offline").add("id", id).add("reason", reason));
  }
}
