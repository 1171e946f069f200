package allot.agent.setup;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.core.Text;
import allot.linux.enforce.OomScore;
import allot.linux.process.Invocation;
import allot.linux.process.Self;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * One run of a program that the configuration names. It has none of the agent's descriptors, and
 * waiting for it always has a deadline, even if it leaves a child holding its output open.
 */
public final class Script implements AutoCloseable {
  private static final int CHUNK_BYTES = 8192;
  private static final int ERROR_BYTES = 1024;
  private static final byte[] END = new byte[0];

  /** After this silence, output that only a child of the program holds open counts as ended. */
  private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final Process process;

  /** Short, so that a script that prints faster than it is read is made to wait. */
  private final BlockingQueue<byte[]> chunks = new LinkedBlockingQueue<>(4);

  private final Thread outputReader;
  private final Thread errorReader;
  private volatile String lastError = "";

  private Script(Process process) {
    this.process = process;
    outputReader = Self.daemon("script-output", this::readOutput);
    errorReader = Self.daemon("script-errors", this::readErrors);
  }

  /**
   * Starts a program.
   *
   * @throws NoSuchFileException if it does not exist
   */
  public static Script start(
      List<String> command, Map<String, String> environment, Optional<String> directory)
      throws IOException {
    ProcessBuilder builder = new ProcessBuilder(command).redirectInput(new File("/dev/null"));
    builder.environment().putAll(environment);
    directory
        .or(Invocation::directoryForChildren)
        .ifPresent(path -> builder.directory(new File(path)));
    try {
      Process process = builder.start();
      OomScore.expose((int) process.pid());
      Script script = new Script(process);
      script.outputReader.start();
      script.errorReader.start();
      return script;
    } catch (IOException e) {
      // Java gives the errno only in the message. A file that exists has lost its interpreter.
      if (String.valueOf(e.getMessage()).matches("(?s).*error(=|: )2\\b.*")) {
        if (!new File(command.get(0)).exists()) {
          throw new NoSuchFileException(command.get(0), null, "no such program");
        }
        throw new IOException(
            e.getMessage() + " (check its #! line, also for a carriage return)", e);
      }
      throw e;
    }
  }

  /** The next piece of output, which is empty at the end. The deadline is a {@code nanoTime}. */
  public byte[] read(long deadline) throws InterruptedException, TimeoutException {
    for (long wait = deadline - System.nanoTime(); wait > 0; wait = deadline - System.nanoTime()) {
      boolean exited = !process.isAlive();
      byte[] chunk = chunks.poll(Math.min(wait, QUIET_NANOS), TimeUnit.NANOSECONDS);
      if (chunk != null) {
        return chunk;
      }
      if (exited && wait >= QUIET_NANOS) {
        return END;
      }
    }
    throw new TimeoutException();
  }

  public int exitStatus(long deadline) throws InterruptedException, TimeoutException {
    if (!process.waitFor(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)) {
      throw new TimeoutException();
    }
    return process.exitValue();
  }

  /** The last line of its standard error, made safe to log; empty if it wrote none. */
  public String lastError() throws InterruptedException {
    errorReader.join(100);
    return Text.printable(lastError);
  }

  /** Kills the program and its descendants, if it is still running. */
  @Override
  public void close() {
    if (process.isAlive()) {
      List<ProcessHandle> descendants = process.descendants().toList();
      process.toHandle().destroyForcibly();
      descendants.forEach(ProcessHandle::destroyForcibly);
    }
    outputReader.interrupt();
  }

  private void readOutput() {
    byte[] buffer = new byte[CHUNK_BYTES];
    try {
      try (InputStream output = process.getInputStream()) {
        for (int length = output.read(buffer); length > 0; length = output.read(buffer)) {
          chunks.put(Arrays.copyOf(buffer, length));
        }
      } catch (IOException e) {
        lastError = "its output could not be read: " + e.getMessage();
      }
      chunks.put(END);
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  private void readErrors() {
    byte[] buffer = new byte[ERROR_BYTES];
    try (InputStream errors = process.getErrorStream()) {
      for (int length = errors.read(buffer); length > 0; length = errors.read(buffer)) {
        String text = new String(buffer, 0, length, UTF_8).strip();
        if (!text.isEmpty()) {
          lastError = text.substring(text.lastIndexOf('\n') + 1);
        }
      }
    } catch (IOException e) {
      lastError = "its errors could not be read: " + e.getMessage();
    }
  }
}
