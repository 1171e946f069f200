package allot.agent.batch;

import allot.agent.protocol.Message;
import allot.agent.spawn.SpawnRequest;
import allot.core.batch.JobCommand;
import allot.linux.files.FileNames;
import java.net.ProtocolException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** A batch's command as it is stored: a frame of the protocol, whose fields keep their bytes. */
final class CommandFormat {
  private CommandFormat() {}

  static byte[] write(JobCommand command) {
    Message frame = new Message("command").add("directory", FileNames.encode(command.directory()));
    command.arguments().forEach(word -> frame.add("argument", FileNames.encode(word)));
    command.files().forEach((stream, name) -> frame.add(stream, FileNames.encode(name)));
    command.newDirectory().ifPresent(name -> frame.add("new_directory", FileNames.encode(name)));
    command.set().forEach(variable -> frame.add("set", FileNames.encode(variable)));
    return frame.add("clear_environment", command.clearEnvironment() ? "yes" : "no").encode();
  }

  static JobCommand read(byte[] bytes) throws ProtocolException {
    Message frame = Message.decodeFrame(bytes);
    Map<String, String> files = new HashMap<>();
    for (String stream : JobCommand.STREAMS) {
      frame.bytes(stream).ifPresent(name -> files.put(stream, FileNames.decode(name)));
    }
    return new JobCommand(
        frame.allNames("argument"),
        frame.bytes("directory").map(FileNames::decode).orElse("/"),
        files,
        frame.bytes("new_directory").map(FileNames::decode),
        frame.isYes("clear_environment"),
        frame.allNames("set"));
  }

  static SpawnRequest spawning(long job, String token, JobCommand command, boolean append) {
    Function<String, Optional<byte[]>> file =
        stream -> Optional.ofNullable(command.files().get(stream)).map(FileNames::encode);
    return new SpawnRequest(
        job,
        token,
        command.arguments().stream().map(FileNames::encode).toList(),
        FileNames.encode(command.directory()),
        file.apply("input"),
        file.apply("output"),
        file.apply("error"),
        command.newDirectory().map(FileNames::encode),
        append,
        command.clearEnvironment(),
        command.set().stream().map(FileNames::encode).toList());
  }
}
