package allot.cli;

import allot.agent.protocol.Message;
import allot.core.InputException;
import allot.core.Text;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    customSynopsis = "allot set [--machine NAME] NAME=VALUE",
    description = {
      "Changes a setting of the running agent, which reconsiders its queue at once.",
      "The value beats the files and survives a restart, until `allot unset`. For administrators."
    })
final class SetCommand extends BaseCommand {
  @Parameters(
      arity = "1..*",
      paramLabel = "NAME=VALUE",
      hideParamSyntax = true,
      description = "NAME must be listed in a SETTABLE_ATTRS_* knob.")
  private List<String> words = List.of();

  @Mixin private MachineOption machine = new MachineOption();

  @Override
  int call() throws IOException, InputException {
    boolean spaced = words.size() == 3 && words.get(1).equals("=");
    String assignment = String.join(" ", words);
    int equals = assignment.indexOf('=');
    if (equals < 1 || (words.size() > 1 && !spaced)) {
      throw new InputException(
          Text.quoted(assignment)
              + " is not one NAME=VALUE; write it like limit=8, in quotes if it has spaces");
    }
    Message message = machine.message("set").add("name", assignment.substring(0, equals).strip());
    return tell(message.add("value", assignment.substring(equals + 1).strip()));
  }
}
