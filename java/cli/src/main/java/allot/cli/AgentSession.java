package allot.cli;

import allot.agent.protocol.Message;
import allot.cli.client.Session;
import allot.cli.client.VisibleArguments;
import allot.cli.view.AdView;
import allot.cli.view.RenderBudget;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** A command's surroundings inside the agent: what a {@code render} message says of the caller. */
final class AgentSession implements Session, AutoCloseable {
  private static final int LEAST_TEXT_BUDGET = 256 << 10;
  private static final Duration TIME_BUDGET = Duration.ofSeconds(3);

  /** The state may have to pass as one argument of a JVM. */
  private static final int MOST_STATE_CHARS = 64 << 10;

  /** Ends the command with an answer that makes the wrapper send it again. */
  static final class EarlyAnswer extends IOException {
    final transient Message answer;

    EarlyAnswer(Message answer) {
      this.answer = answer;
    }
  }

  private final Message request;
  private final UnaryOperator<Message> agent;
  private final Semaphore memory;
  private final Message output = new Message("rendered");

  /** The text for one stream, after that stream's number. */
  private final StringBuilder run = new StringBuilder();

  private int heldBytes;

  AgentSession(Message request, UnaryOperator<Message> agent, Semaphore memory) {
    this.request = request;
    this.agent = agent;
    this.memory = memory;
  }

  @Override
  public Message ask(Message question) throws IOException {
    Message answer = agent.apply(question);
    if (answer.kind().equals("refused")) {
      throw new IOException(answer.text("message").orElse("refused"));
    }
    hold(answer.size());
    return answer;
  }

  private void hold(long bytes) throws IOException {
    if (!memory.tryAcquire(Math.toIntExact(bytes))) {
      throw new IOException("the agent has no room for so long a listing");
    }
    heldBytes += (int) bytes;
    RenderBudget.set(LEAST_TEXT_BUDGET + 2L * heldBytes, TIME_BUDGET);
  }

  @Override
  public Message askOrStart(Message question) throws IOException {
    return ask(question);
  }

  @Override
  public Message askPatiently(Message question, Consumer<String> say) throws IOException {
    return ask(question);
  }

  /** The wrapper reads the command lines, since the agent may see more than the caller. */
  @Override
  public List<AdView> withArguments(List<AdView> jobs) throws IOException {
    List<String> processes = request.all("process");
    if (processes.isEmpty()) {
      List<String> wanted =
          jobs.stream().filter(VisibleArguments::areWithheld).map(AgentSession::process).toList();
      if (wanted.isEmpty()) {
        return jobs;
      }
      throw new EarlyAnswer(new Message("read").addAll("process", wanted));
    }
    hold(request.size());
    List<byte[]> commandLines = request.allBytes("command_line");
    Map<String, byte[]> read = new HashMap<>();
    for (int i = 0; i < processes.size(); i++) {
      read.put(processes.get(i), commandLines.get(i));
    }
    return jobs.stream()
        .map(
            job -> {
              byte[] line = VisibleArguments.areWithheld(job) ? read.remove(process(job)) : null;
              return line == null ? job : VisibleArguments.addTo(job, line);
            })
        .toList();
  }

  private static String process(AdView job) {
    return Long.toString(job.number("JobPid"));
  }

  @Override
  public void useCallersTimeZone() throws IOException {
    if (!request.text("time_zone").equals(Optional.ofNullable(System.getenv("TZ")))) {
      throw new IOException("the caller's time zone is not the agent's");
    }
  }

  @Override
  public boolean errorsGoToTerminal() {
    return request.isYes("terminal");
  }

  @Override
  public void pause(long millis, String state) throws IOException {
    if (state.length() > MOST_STATE_CHARS) {
      throw new IOException("the command has too much to remember");
    }
    throw new EarlyAnswer(endRun().add("pause_ms", millis).add("state", state));
  }

  @Override
  public Optional<String> state() {
    return request.text("state");
  }

  PrintWriter out() {
    return writerTo('1');
  }

  PrintWriter err() {
    return writerTo('2');
  }

  private PrintWriter writerTo(char stream) {
    return new PrintWriter(
        new Writer() {
          @Override
          public void write(char[] text, int offset, int length) {
            if (run.isEmpty() || run.charAt(0) != stream) {
              endRun();
              run.append(stream);
            }
            run.append(text, offset, length);
          }

          @Override
          public void flush() {}

          @Override
          public void close() {}
        });
  }

  private Message endRun() {
    if (!run.isEmpty()) {
      output.add("text", run.toString());
      run.setLength(0);
    }
    return output;
  }

  Message finish(int status) {
    return endRun().add("status", status);
  }

  @Override
  public void close() {
    memory.release(heldBytes);
    RenderBudget.remove();
  }
}
