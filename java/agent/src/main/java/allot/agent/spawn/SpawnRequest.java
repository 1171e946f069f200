package allot.agent.spawn;

import allot.agent.protocol.Message;
import java.util.List;
import java.util.Optional;

/**
 * What one job runs, and with which files. Paths are relative to its directory, and a stream that
 * is absent is /dev/null.
 *
 * @param newDirectory to be made first, as the user
 * @param append whether its outputs keep what they hold
 * @param set variables, each as {@code NAME=VALUE}
 */
@SuppressWarnings("ArrayRecordComponent") // paths are bytes, and requests are never compared
public record SpawnRequest(
    long job,
    String token,
    List<byte[]> arguments,
    byte[] directory,
    Optional<byte[]> input,
    Optional<byte[]> output,
    Optional<byte[]> error,
    Optional<byte[]> newDirectory,
    boolean append,
    boolean clearEnvironment,
    List<byte[]> set) {

  /** Appends its fields. They start with {@code job}, so one message can hold several jobs. */
  public Message addTo(Message message) {
    message.add("job", job).add("token", token).add("directory", directory);
    arguments.forEach(argument -> message.add("argument", argument));
    input.ifPresent(path -> message.add("input", path));
    output.ifPresent(path -> message.add("output", path));
    error.ifPresent(path -> message.add("error", path));
    newDirectory.ifPresent(path -> message.add("new_directory", path));
    if (append) {
      message.add("append", "yes");
    }
    if (clearEnvironment) {
      message.add("clear_environment", "yes");
    }
    set.forEach(assignment -> message.add("set", assignment));
    return message;
  }
}
