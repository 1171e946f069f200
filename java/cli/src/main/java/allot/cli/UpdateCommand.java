package allot.cli;

import allot.agent.protocol.Message;
import allot.core.InputException;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Changes the request of jobs. A running job can change only its -c, -m and -t.",
      "It can grow only into what is free and within its quotas, and cannot shrink below what it uses."
    },
    modelTransformer = UpdateCommand.Changes.class)
final class UpdateCommand extends BaseCommand {
  @Mixin private JobOptions jobs = new JobOptions();

  @Option(
      names = "--priority",
      paramLabel = "N",
      description = "The order of your own waiting jobs, higher first.")
  private @Nullable Long priority;

  /** The options of a request, less {@code --name}, which here chooses jobs. */
  static final class Changes implements IModelTransformer {
    @Override
    public CommandSpec transform(CommandSpec command) {
      ExplainCommand.RequestOptions.addChangeable(
          command, "The whole time limit, from the job's start.");
      return command;
    }
  }

  @Override
  int call() throws IOException, InputException {
    List<String> options = ExplainCommand.requestOptions(spec);
    if (options.isEmpty() && priority == null) {
      throw new InputException("say what to change, as in `allot update 12 -m 8G -t 3h`");
    }
    Message message = jobs.message("update").addAll("option", options);
    return tell(priority == null ? message : message.add("priority", priority));
  }
}
