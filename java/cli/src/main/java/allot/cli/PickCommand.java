package allot.cli;

import allot.agent.protocol.Message;
import allot.core.InputException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    customSynopsis = "allot pick [OPTION]... [--spread]",
    description = {
      "Prints the machine of the pool that fits a request most tightly. Nothing is booked.",
      "Use it as in `ssh $(allot pick -c 4) allot run -c 4 COMMAND`."
    },
    modelTransformer = ExplainCommand.RequestOptions.class)
final class PickCommand extends BaseCommand {
  @Option(
      names = {"-f", "--file"},
      paramLabel = "FILE",
      description = "Take the request from a submit file's first job.")
  private @Nullable String file;

  @Option(names = "--spread", description = "Choose the machine with the most free CPUs instead.")
  private boolean spread;

  @Override
  int call() throws IOException, InputException {
    Message question = Message.fromClient("pick").add("spread", spread ? "yes" : "no");
    return tell(ExplainCommand.withRequest(question, file, ExplainCommand.requestOptions(spec)));
  }
}
