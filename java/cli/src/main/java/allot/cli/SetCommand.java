package allot.cli;

import allot.core.InputException;
import allot.core.Text;
import java.io.IOException;
import java.util.ArrayList;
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
final class SetCommand extends AgentCall {
  @Parameters(
      arity = "1..*",
      paramLabel = "NAME=VALUE",
      hideParamSyntax = true,
      description = "NAME must be listed in a SETTABLE_ATTRS_* knob.")
  private List<String> words = new ArrayList<>();

  @Mixin private Addressee addressee = new Addressee();

  @Override
  public Integer call() throws IOException, InputException {
    boolean spaced = words.size() == 3 && words.get(1).equals("=");
    String assignment = String.join(" ", words);
    int equals = assignment.indexOf('=');
    if (equals < 1 || (words.size() > 1 && !spaced)) {
      throw new InputException(
          Text.quoted(assignment)
              + " is not one NAME=VALUE; write it like limit=8, in quotes if it has spaces");
    }
    return tell(
        addressee
            .message("set")
            .add("name", assignment.substring(0, equals).strip())
            .add("value", assignment.substring(equals + 1).strip()));
  }
}
