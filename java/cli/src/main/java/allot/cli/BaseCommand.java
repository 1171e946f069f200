package allot.cli;

import allot.agent.protocol.Message;
import allot.cli.client.AgentClient;
import allot.cli.client.LocalSession;
import allot.cli.client.Session;
import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.linux.files.FileNames;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.net.ProtocolException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** What the commands share: their output, and showing an agent's answer. */
abstract class BaseCommand {
  @SuppressWarnings("NullAway.Init") // picocli sets it
  @Spec
  CommandSpec spec;

  Session session = new LocalSession();

  /** Returns the exit status. */
  abstract int call() throws IOException, InputException, InterruptedException;

  final PrintWriter out() {
    return spec.commandLine().getOut();
  }

  final PrintWriter err() {
    return spec.commandLine().getErr();
  }

  /** Prints lines that are already safe to show, in one write. */
  final void print(List<String> lines) {
    lines.forEach(line -> out().append(line).append('\n'));
    out().flush();
  }

  /** Prints a message that is already safe to show, on standard error. */
  final void say(String message) {
    err().println("allot: " + message);
  }

  /** Sends a message whose answer is {@code ok}, shows that, and returns the exit status. */
  final int tell(Message message) throws IOException {
    return show(AgentClient.find().ask(message));
  }

  final int show(Message answer) throws ProtocolException {
    if (!answer.kind().equals("ok")) {
      throw new ProtocolException("the agent answered " + Text.quoted(answer.kind()));
    }
    print(answer.all("line").stream().map(Text::printable).toList());
    answer.all("message").forEach(message -> Complaints.print(err(), message));
    return AgentClient.exitStatus(answer, 0);
  }

  /** Reads one byte more than {@code most}, so that the caller can refuse a longer file. */
  static byte[] readFile(String name, int most, String ifDirectory)
      throws IOException, InputException {
    Path path = FileNames.path(name);
    if (Files.isDirectory(path)) {
      throw new InputException(Place.of(Text.printable(name)), ifDirectory);
    }
    try (InputStream in = Files.newInputStream(path)) {
      return in.readNBytes(most + 1);
    }
  }
}
