package allot.cli;

import allot.agent.protocol.Message;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that sends an administrator's command to another machine. */
final class MachineOption {
  @Option(
      names = "--machine",
      paramLabel = "NAME",
      description = "Do it on that machine of the pool.")
  private @Nullable String machine;

  boolean isElsewhere() {
    return machine != null;
  }

  Message message(String kind) {
    return machine == null
        ? Message.fromClient(kind)
        : Message.fromClient("forward").add("machine", machine).add("command", kind);
  }
}
