package allot.agent.protocol;

import allot.linux.files.FileNames;
import allot.linux.process.StarterProcess;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;

/** The requests that {@code native/wrapper/starter.c} carries out in the caller's stead. */
public final class Starter {
  private Starter() {}

  /**
   * What a wrapper said.
   *
   * @param messages notices, or the refusal
   */
  public record Outcome(boolean accepted, String number, List<String> messages) {}

  /**
   * A command line, and how its surroundings differ from the caller's.
   *
   * @param set each as {@code NAME=VALUE}
   */
  public record Request(
      List<String> arguments, Optional<String> directory, List<String> set, List<String> unset) {}

  /** Has the starter become the command. */
  public static StarterProcess exec(List<String> command, String assignment) throws IOException {
    StarterProcess starter = StarterProcess.get();
    starter.send(
        frame("exec", new Request(command, Optional.empty(), List.of(assignment), List.of())));
    return starter;
  }

  /** Runs a wrapper with these arguments. */
  public static Outcome run(Request request) throws IOException {
    return ask("run", request);
  }

  /** Asks only whether that wrapper's command could be executed. */
  public static Outcome check(Request request) throws IOException {
    return ask("check", request);
  }

  /**
   * Has the starter send a {@code submit} to the agent, with its own token, directory and
   * environment added, and returns the answer. A refusal with no message has been printed already.
   */
  public static Message submit(Message submit) throws IOException {
    StarterProcess starter = StarterProcess.get();
    starter.send(new Message("relay").encode());
    starter.send(submit.encode());
    return receive(starter);
  }

  private static Message receive(StarterProcess starter) throws IOException {
    int length = ByteBuffer.wrap(starter.receive(Message.LENGTH_BYTES)).getInt();
    return Message.decode(ByteBuffer.wrap(starter.receive(length)));
  }

  private static Outcome ask(String kind, Request request) throws IOException {
    StarterProcess starter = StarterProcess.get();
    starter.send(frame(kind, request));
    Message answer = receive(starter);
    return new Outcome(
        answer.kind().equals("ok"),
        answer.text("job").orElse("").strip(),
        answer.text("message").orElse("").lines().toList());
  }

  private static byte[] frame(String kind, Request request) {
    Message message = new Message(kind);
    request.arguments().forEach(word -> message.add("argument", FileNames.encode(word)));
    request.directory().ifPresent(name -> message.add("directory", FileNames.encode(name)));
    request.set().forEach(assignment -> message.add("set", FileNames.encode(assignment)));
    return message.addAll("unset", request.unset()).encode();
  }
}
