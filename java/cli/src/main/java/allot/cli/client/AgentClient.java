package allot.cli.client;

import allot.agent.protocol.Message;
import allot.cli.view.AdView;
import allot.core.job.ExitStatus;
import allot.linux.files.PersonalDirectories;
import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.ProtocolException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import jdk.net.ExtendedSocketOptions;
import org.apache.commons.io.IOUtils;

/** Sends one message to the agent and returns its answer. */
public record AgentClient(AgentAddress address, Duration timeout) {
  /** Long enough for a reload that runs inventory scripts. */
  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  /** Tens of thousands of job ads. */
  private static final int MAX_ANSWER_BYTES = 256 << 20;

  /** For a command that should rather report a hung agent than wait for it. */
  private static final Duration SHORT_TIMEOUT = Duration.ofSeconds(15);

  /** A client of the agent that {@code allot run} would use. */
  public static AgentClient find() throws IOException {
    return new AgentClient(AgentAddress.fromWrapper(), TIMEOUT);
  }

  public AgentClient withShortTimeout() {
    return new AgentClient(address, SHORT_TIMEOUT);
  }

  public List<AdView> ask(Query query) throws IOException {
    return query.ads(ask(query.message()));
  }

  /**
   * Asks an agent that is already running, or a personal one that has jobs left to run.
   *
   * @throws NoAgentException if there is none
   * @throws RefusedException if it answers {@code refused}
   */
  public Message ask(Message question) throws IOException {
    return ask(question, false).message();
  }

  private Answer ask(Message question, boolean identify) throws IOException {
    try {
      return askOnce(question, identify);
    } catch (NoAgentException e) {
      if (address.kind() != AgentAddress.Kind.PERSONAL
          || !PersonalDirectories.fromWrapper().hasWork()) {
        throw e;
      }
      startPersonalAgent();
      return askOnce(question, identify);
    }
  }

  private Answer askOnce(Message question, boolean identify) throws IOException {
    Message answer;
    boolean sameUser;
    Timer watchdog = new Timer("timeout", true);
    try (SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX)) {
      watchdog.schedule(closing(channel), timeout.toMillis());
      connect(channel);
      sameUser = identify && isSameUser(channel);
      answer = exchange(channel, question);
    } catch (ClosedChannelException e) {
      throw new IOException(
          theAgent() + " has not answered in " + timeout.toSeconds() + " s; see its log", e);
    } finally {
      watchdog.cancel();
    }
    if (answer.kind().equals("refused")) {
      throw new RefusedException(
          exitStatus(answer, ExitStatus.REFUSED), answer.text("message").orElse("refused"));
    }
    return new Answer(answer, sameUser);
  }

  /** An answer, and whether the kernel says that the agent who gave it runs as this user. */
  public record Answer(Message message, boolean fromSameUser) {}

  /** For a caller that will act on the answer with this user's rights. */
  public Answer askAndIdentify(Message question) throws IOException {
    return ask(question, true);
  }

  /** Closing a channel is the only way to time out a blocking call on it. */
  private static TimerTask closing(SocketChannel channel) {
    return new TimerTask() {
      @Override
      public void run() {
        IOUtils.closeQuietly(channel);
      }
    };
  }

  private static boolean isSameUser(SocketChannel channel) throws IOException {
    return channel
        .getOption(ExtendedSocketOptions.SO_PEERCRED)
        .user()
        .equals(Files.getOwner(Path.of("/proc/self")));
  }

  /** Like {@link #ask}, but first starts a personal agent where {@code allot run} would. */
  public Message askOrStart(Message question) throws IOException {
    try {
      return ask(question);
    } catch (NoAgentException e) {
      if (address.kind() != AgentAddress.Kind.PERSONAL) {
        throw e;
      }
      startPersonalAgent();
      return ask(question);
    }
  }

  public List<AdView> askOrStart(Query query) throws IOException {
    return query.ads(askOrStart(query.message()));
  }

  /** The exit status that an answer asks for. */
  public static int exitStatus(Message answer, int otherwise) throws ProtocolException {
    try {
      return Integer.parseInt(answer.text("status").orElse(Integer.toString(otherwise)));
    } catch (NumberFormatException e) {
      throw new ProtocolException("the agent's answer has a status that is not a number");
    }
  }

  private void connect(SocketChannel channel) throws IOException {
    try {
      channel.connect(UnixDomainSocketAddress.of(address.socket()));
    } catch (ClosedChannelException e) {
      throw e;
    } catch (IOException e) {
      if (e instanceof ConnectException || Files.notExists(address.socket())) {
        throw new NoAgentException(address, e);
      }
      throw new IOException("cannot connect to " + address.socket() + ": " + e.getMessage(), e);
    }
  }

  private Message exchange(SocketChannel channel, Message question) throws IOException {
    try {
      send(channel, question);
      int length = read(channel, Message.LENGTH_BYTES).getInt();
      if (length < 0 || length > MAX_ANSWER_BYTES) {
        throw new ProtocolException("its answer is not a frame of allot's protocol");
      }
      return Message.decode(read(channel, length));
    } catch (ClosedChannelException e) {
      throw e;
    } catch (IOException e) {
      throw new IOException("no answer from " + theAgent() + ": " + e.getMessage(), e);
    }
  }

  private static void send(SocketChannel channel, Message question) {
    try {
      channel.write(ByteBuffer.wrap(question.encode()));
    } catch (IOException e) {
      // An agent may refuse and hang up before it has read everything. The read that follows gets
      // that refusal, or else fails in its turn.
    }
  }

  private static ByteBuffer read(SocketChannel channel, int length) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(length);
    while (bytes.hasRemaining()) {
      if (channel.read(bytes) < 0) {
        throw new EOFException("it closed the connection");
      }
    }
    return bytes.flip();
  }

  private static void startPersonalAgent() throws IOException {
    Path wrapper = Path.of(System.getProperty("allot.home", ""), "bin", "allot");
    Process starter =
        new ProcessBuilder(wrapper.toString(), "--start-personal-agent").inheritIO().start();
    if (starter.onExit().join().exitValue() != 0) {
      throw new IOException("your personal agent did not start");
    }
  }

  private String theAgent() {
    return "the agent on " + address.socket();
  }
}
