package allot.agent.batch;

import allot.agent.protocol.Message;
import allot.agent.spawn.SpawnRequest;
import allot.core.batch.JobCommand;
import allot.linux.files.FileNames;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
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
    Message frame = nested(bytes);
    Map<String, String> files = new HashMap<>();
    for (String stream : JobCommand.STREAMS) {
      frame.bytes(stream).ifPresent(name -> files.put(stream, FileNames.decode(name)));
    }
    return new JobCommand(
        names(frame, "argument"),
        frame.bytes("directory").map(FileNames::decode).orElse("/"),
        files,
        frame.bytes("new_directory").map(FileNames::decode),
        frame.isYes("clear_environment"),
        names(frame, "set"));
  }

  /** Reads a whole frame, its length included. */
  static Message nested(byte[] frame) throws ProtocolException {
    int start = Math.min(Message.LENGTH_BYTES, frame.length);
    return Message.decode(ByteBuffer.wrap(frame, start, frame.length - start));
  }

  /** The values of a key, with no byte lost. */
  static List<String> names(Message message, String key) {
    return message.allBytes(key).stream().map(FileNames::decode).toList();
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
