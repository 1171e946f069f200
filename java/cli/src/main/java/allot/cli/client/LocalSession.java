package allot.cli.client;

import allot.agent.protocol.Message;
import allot.classad.Evaluator;
import allot.cli.view.AdView;
import allot.linux.terminal.Terminal;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A command's surroundings in the caller's own JVM. */
public final class LocalSession implements Session {
  private @Nullable PatientClient patient;

  @Override
  public Message ask(Message question) throws IOException {
    return AgentClient.find().ask(question);
  }

  @Override
  public Message askOrStart(Message question) throws IOException {
    return AgentClient.find().askOrStart(question);
  }

  @Override
  public Message askPatiently(Message question, Consumer<String> say)
      throws IOException, InterruptedException {
    if (patient == null) {
      patient = new PatientClient(AgentClient.find(), say, state().isPresent());
    }
    return patient.ask(question);
  }

  @Override
  public List<AdView> withArguments(List<AdView> jobs) {
    return jobs.stream().map(VisibleArguments::addTo).toList();
  }

  @Override
  public void useCallersTimeZone() {
    Evaluator.useTimeZone(ZoneId.systemDefault());
  }

  @Override
  public boolean errorsGoToTerminal() throws IOException {
    return Terminal.isTerminal(2);
  }

  @Override
  public void pause(long millis, String state) throws InterruptedException {
    Thread.sleep(millis);
  }

  /** The wrapper sets it when the agent has begun the command and has not finished it. */
  @Override
  public Optional<String> state() {
    return Optional.ofNullable(System.getProperty("allot.command.state"));
  }
}
