package allot.linux.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.classad.ClassAd;
import allot.classad.SyntaxException;
import allot.core.Text;
import allot.core.gpu.Card;
import allot.core.gpu.NvmlSettings;
import allot.core.gpu.Reading;
import allot.linux.files.TrustedCode;
import allot.linux.process.Installation;
import allot.linux.process.Self;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** One run of {@link NvmlHelper}. Every wait has a deadline, after which the helper is killed. */
final class NvmlSession implements AutoCloseable {
  private static final String LIBRARY = "libnvidia-ml.so.1";
  private static final String END = "";

  /** For a JVM's start, and for the driver to wake every card. */
  private static final long START_SECONDS = 45;

  private static final List<String> FLAGS =
      List.of(
          "-XX:TieredStopAtLevel=1",
          "-XX:+UseSerialGC",
          "-Xmx32m",
          "-XX:CompressedClassSpaceSize=32m",
          "-XX:-UsePerfData",
          "-XX:+DisableAttachMechanism",
          "-XX:+SuppressFatalErrorMessage",
          "-XX:-CreateCoredumpOnCrash",
          "--enable-native-access=ALL-UNNAMED",
          "-Dfile.encoding=UTF-8",
          "-Djna.platform.library.path=");

  /** A request that failed, hung or crashed the helper. */
  static final class Failure extends Exception {
    private static final long serialVersionUID = 1;

    /** In place of one of NVML's codes. */
    static final int HUNG = -1;

    static final int DIED = -2;

    final int code;

    Failure(int code, String reason) {
      super(reason);
      this.code = code;
    }

    String reason() {
      return Text.printable(String.valueOf(getMessage()));
    }
  }

  private final Process process;
  private final long timeoutSeconds;
  private final BlockingQueue<String> answers = new LinkedBlockingQueue<>();

  private NvmlSession(Process process, long timeoutSeconds) {
    this.process = process;
    this.timeoutSeconds = timeoutSeconds;
  }

  /** Starts a helper. The first thing to ask it is {@link #count}. */
  static NvmlSession start(NvmlSettings settings) throws Failure {
    try {
      if (settings.library().isPresent()) {
        TrustedCode.require(Path.of(settings.library().get()));
      }
      List<String> command = new ArrayList<>(Installation.javaCommand());
      command.addAll(FLAGS);
      command.addAll(List.of(NvmlHelper.class.getName(), settings.library().orElse(LIBRARY)));
      ProcessBuilder builder =
          new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD);
      builder
          .environment()
          .keySet()
          .removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
      NvmlSession session = new NvmlSession(builder.start(), settings.timeoutSeconds());
      Self.daemon("nvml-answers", session::listen).start();
      return session;
    } catch (IOException e) {
      throw new Failure(Failure.DIED, String.valueOf(e.getMessage()));
    }
  }

  int count() throws Failure {
    return (int) Card.number(await(START_SECONDS + timeoutSeconds), Wire.COUNT);
  }

  /** The card at one of NVML's indices, or its MIG instances, numbered as given. */
  List<Card> describe(int index, int ordinal) throws Failure {
    return Wire.cards(ask("describe " + index), ordinal);
  }

  Reading read(Card card) throws Failure {
    return Wire.reading(ask("read", card));
  }

  /** Why a card that answers is unusable; empty if it is sound. */
  String fault(Card card) throws Failure {
    return Card.text(ask("fault", card), Wire.FAULT);
  }

  private ClassAd ask(String what, Card card) throws Failure {
    return ask(
        String.join(" ", what, card.uuid(), card.board(), Card.text(card.facts(), Card.BUS)));
  }

  /** Still true after {@link #close} if the driver holds it in a call that nothing interrupts. */
  boolean isAlive() {
    return process.isAlive();
  }

  private ClassAd ask(String question) throws Failure {
    try {
      process.getOutputStream().write((question + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException gone) {
      answers.add(END);
    }
    return await(timeoutSeconds);
  }

  private ClassAd await(long seconds) throws Failure {
    try {
      String line = answers.poll(seconds, TimeUnit.SECONDS);
      if (line == null || line.equals(END)) {
        close();
        throw line == null
            ? new Failure(Failure.HUNG, "NVML did not answer within " + seconds + " s")
            : new Failure(Failure.DIED, "NVML crashed");
      }
      ClassAd answer = ClassAd.parse(line.substring(Wire.MARK.length()));
      if (answer.lookup(Wire.CODE) != null) {
        throw new Failure((int) Card.number(answer, Wire.CODE), Card.text(answer, Wire.FAULT));
      }
      return answer;
    } catch (SyntaxException e) {
      close();
      throw new Failure(Failure.DIED, "NVML's answer was garbled");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      close();
      throw new Failure(Failure.DIED, "the agent is stopping");
    }
  }

  private void listen() {
    try (BufferedReader lines = process.inputReader(UTF_8)) {
      lines.lines().filter(line -> line.startsWith(Wire.MARK)).forEach(answers::add);
    } catch (IOException | UncheckedIOException closed) {
      // The helper was killed, which is the end of its answers too.
    }
    answers.add(END);
  }

  @Override
  public void close() {
    process.destroyForcibly();
    try {
      process.waitFor(2, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
