package allot.cli;

import allot.agent.protocol.Message;
import allot.agent.protocol.Renderer;
import allot.core.InputException;
import allot.linux.files.FileNames;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.UnaryOperator;
import picocli.CommandLine;

/**
 * Runs commands inside the agent, with the same code as in a caller's JVM. It declines whatever
 * does not simply succeed, and the wrapper then starts that JVM, which reports any error.
 */
final class AgentRenderer implements Renderer {
  /** They change nothing, take no path, and reach their surroundings only through the session. */
  private static final Set<String> COMMANDS = Set.of("status", "queue", "quota", "wait");

  private static final int MOST_ARGUMENTS = 500;
  private static final int MOST_ARGUMENT_BYTES = 16 << 10;

  /** Bytes of ads, for all commands together. Parsed and rendered, they take many times that. */
  private final Semaphore memory;

  AgentRenderer(long heapBytes) {
    memory = new Semaphore((int) Math.min(Integer.MAX_VALUE, heapBytes / 128));
  }

  @Override
  public Message render(Message request, UnaryOperator<Message> agent) {
    try (AgentSession session = new AgentSession(request, agent, memory)) {
      CommandLine line = parse(request.allBytes("argument"));
      line.setOut(session.out()).setErr(session.err());
      BaseCommand command = line.getCommand();
      command.session = session;
      return session.finish(command.call());
    } catch (AgentSession.EarlyAnswer e) {
      return e.answer;
    } catch (IOException | InputException | InterruptedException | RuntimeException e) {
      return Message.refusal("run this command in the caller's own process: " + e.getMessage());
    }
  }

  private static CommandLine parse(List<byte[]> arguments) throws InputException {
    if (arguments.size() > MOST_ARGUMENTS
        || arguments.stream().mapToLong(bytes -> bytes.length).sum() > MOST_ARGUMENT_BYTES) {
      throw new InputException("the command line is too long");
    }
    List<String> words = arguments.stream().map(FileNames::decode).toList();
    if (words.isEmpty() || !COMMANDS.contains(words.get(0))) {
      throw new InputException("the agent does not run it");
    }
    CommandLine line = Catalog.specOf(words.get(0)).orElseThrow().commandLine();
    if (line.parseArgs(words.stream().skip(1).toArray(String[]::new)).isUsageHelpRequested()) {
      throw new InputException("help depends on the caller's terminal");
    }
    return line;
  }
}
