package allot.cli;

import allot.agent.protocol.Message;
import allot.classad.ClassAd;
import allot.cli.client.AgentClient;
import allot.cli.client.Query;
import allot.cli.view.AdView;
import allot.core.Text;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.ProtocolException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command that asks the agent something and shows the answer. */
abstract class AgentCall implements Callable<Integer> {
  @SuppressWarnings("NullAway.Init") // picocli sets it
  @Spec
  CommandSpec spec;

  static List<AdView> views(Query query, Message answer) throws ProtocolException {
    long now = Instant.now().getEpochSecond();
    List<AdView> views = new ArrayList<>();
    for (ClassAd ad : query.ads(answer)) {
      views.add(new AdView(query == Query.JOBS ? VisibleArguments.addTo(ad) : ad, now));
    }
    return views;
  }

  /** Prints lines that are already safe to show, in one write. */
  final void print(List<String> lines) {
    PrintWriter out = spec.commandLine().getOut();
    for (String line : lines) {
      out.append(line).append('\n');
    }
    out.flush();
  }

  /** Sends a message whose answer is {@code ok}, shows that, and returns the exit status. */
  final int tell(Message message) throws IOException {
    return show(AgentClient.find().ask(message));
  }

  final int show(Message answer) throws ProtocolException {
    if (!answer.kind().equals("ok")) {
      throw new ProtocolException("the agent answered " + Text.quoted(answer.kind()));
    }
    List<String> lines = new ArrayList<>();
    for (String line : answer.all("line")) {
      lines.add(Text.printable(line));
    }
    print(lines);
    for (String message : answer.all("message")) {
      Complaints.print(spec.commandLine().getErr(), message);
    }
    return AgentClient.exitStatus(answer, 0);
  }
}
