package allot.cli;

import allot.agent.protocol.Message;
import allot.cli.client.AgentClient;
import allot.core.InputException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    customSynopsis = "allot retry [REQUEST] [--priority N] JOBS",
    description = {
      "Queues again the submitted jobs that failed or were cancelled, under their old numbers.",
      "What REQUEST names replaces what they asked for. A job that succeeded runs again only if its"
          + " number is given by itself."
    },
    modelTransformer = UpdateCommand.Changes.class)
final class RetryCommand extends BaseCommand {
  @Option(
      names = "--priority",
      paramLabel = "N",
      description = "The order of your own waiting jobs, higher first.")
  private @Nullable String priority;

  @Mixin private JobOptions jobs = new JobOptions();

  @Override
  int call() throws IOException, InputException {
    Message message = jobs.message("retry").addAll("option", ExplainCommand.requestOptions(spec));
    if (priority != null) {
      message.add("priority", priority);
    }
    return show(AgentClient.find().askOrStart(message));
  }
}
