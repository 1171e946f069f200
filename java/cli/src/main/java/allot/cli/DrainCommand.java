package allot.cli;

import allot.agent.protocol.Message;
import allot.core.InputException;
import allot.core.Place;
import allot.core.submit.Moments;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    customSynopsis = {
      "allot drain [--cpus N] [--by WHEN] [--reason TEXT] [--machine NAME]",
      "       allot drain --pool --cpus N [--reason TEXT]",
      "       allot drain --cancel [--machine NAME]"
    },
    description = {
      "Lets the machine empty. New jobs wait, and running ones go on. For administrators.",
      "A drain survives a restart. Without --cpus it lasts until it is cancelled."
    })
final class DrainCommand extends BaseCommand {
  @Option(
      names = {"-c", "--cpus"},
      paramLabel = "N",
      description =
          "Drain only until this many CPUs are free. Jobs that cannot delay that still start.")
  private @Nullable String cpus;

  @Option(
      names = "--by",
      paramLabel = "WHEN",
      description =
          "A deadline: +2h, 18:00 or 2030-01-31T18:00. Jobs whose time limit ends before it still start, and jobs that are left then are stopped.")
  private @Nullable String by;

  @Option(names = "--reason", paramLabel = "TEXT", description = "What waiting jobs are told.")
  private @Nullable String reason;

  @Option(names = "--cancel", description = "End the drain.")
  private boolean cancel;

  @Option(
      names = "--pool",
      description = "Drain the machine of the pool that would lose the least work by it.")
  private boolean pool;

  @Mixin private MachineOption machine = new MachineOption();

  @Override
  int call() throws IOException, InputException {
    if (pool && (cpus == null || by != null || cancel || machine.isElsewhere())) {
      throw new InputException(
          "--pool takes --cpus N and at most --reason; for the rest, name a --machine instead");
    }
    Message message = pool ? Message.fromClient("drain-pool") : machine.message("drain");
    if (cancel && (cpus != null || by != null || reason != null)) {
      throw new InputException("--cancel cannot go with --cpus, --by or --reason; choose one");
    }
    if (cancel) {
      return tell(message.add("cancel", "yes"));
    }
    if (cpus != null) {
      message.add("cpus", cpus);
    }
    if (by != null) {
      long now = Instant.now().getEpochSecond();
      message.add("by", Moments.parse(by, Place.of("--by"), now, now, ZoneId.systemDefault()));
    }
    return tell(reason == null ? message : message.add("reason", reason));
  }
}
