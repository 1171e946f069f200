package allot.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** A command that has been started. Its output goes to files, so it never blocks on a reader. */
public final class Running {
  private final String command;
  private final Process process;
  private final Path out;
  private final Path err;

  Running(ProcessBuilder builder, Path stem) {
    command = String.join(" ", builder.command());
    out = Path.of(stem + ".out");
    err = Path.of(stem + ".err");
    process =
        Await.unchecked(builder.redirectOutput(out.toFile()).redirectError(err.toFile())::start);
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  public String out() {
    return text(out);
  }

  public String err() {
    return text(err);
  }

  /** Waits until standard output has this many whole lines, and returns all that it has. */
  public List<String> awaitLines(int count) {
    await(count + " lines", () -> out().chars().filter(c -> c == '\n').count() >= count);
    return out().lines().toList();
  }

  public Running awaitOut(String phrase) {
    await("the output " + phrase, () -> out().contains(phrase));
    return this;
  }

  public Running awaitErr(String phrase) {
    await("the message " + phrase, () -> err().contains(phrase));
    return this;
  }

  /** Waits for something that this command brings about, and fails at once if it ends first. */
  public void await(String what, BooleanSupplier condition) {
    try {
      Await.until(what, () -> !process.isAlive() || condition.getAsBoolean());
    } catch (AssertionError late) {
      throw new AssertionError(late.getMessage() + "\n" + this, late);
    }
    if (!condition.getAsBoolean()) {
      throw new AssertionError("ended while we waited for " + what + ": " + this);
    }
  }

  public Running type(String text) {
    return Await.unchecked(
        () -> {
          process.getOutputStream().write(text.getBytes(UTF_8));
          process.getOutputStream().flush();
          return this;
        });
  }

  /** Sends a signal, named as for kill(1). */
  public Running signal(String name) {
    Machine.signal(pid(), name);
    return this;
  }

  public Running closeInput() {
    return Await.unchecked(
        () -> {
          process.getOutputStream().close();
          return this;
        });
  }

  /** Closes its input and waits for its end. */
  public Result finish() {
    return closeInput().awaitEnd();
  }

  /** Waits for its end, with its input still open. */
  public Result awaitEnd() {
    return awaitEnd(Await.DEADLINE);
  }

  public Result awaitEnd(Duration deadline) {
    if (!Await.unchecked(() -> process.waitFor(deadline.toSeconds(), TimeUnit.SECONDS))) {
      throw new AssertionError("gave up waiting for the end of " + this);
    }
    return new Result(command, process.exitValue(), out(), err());
  }

  void kill() {
    process.destroyForcibly();
  }

  private static String text(Path file) {
    return Await.unchecked(() -> new String(Files.readAllBytes(file), UTF_8));
  }

  @Override
  public String toString() {
    return command + "\n-- out\n" + out() + "-- err\n" + err();
  }
}
