package allot.e2e.nesting;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import allot.core.topology.CpuSet;
import allot.e2e.harness.Await;
import allot.e2e.harness.Command;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Result;
import allot.e2e.harness.Sandbox;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * A shell that takes its commands from the test. One that is started from another is its child, so
 * a test can build a tree of slots and then act inside any of them.
 */
final class Shell {
  /** Takes the stem of its files. The pipe is opened for writing too, so that it never ends. */
  private static final String SERVE =
      "sh -c 'mkfifo $0.in && exec <>$0.in && echo $$ ${ALLOT_SLOT:-none} >$0.up && exec sh' ";

  private static final AtomicInteger SERIAL = new AtomicInteger();

  private final Path directory;
  private final String stem;
  private final String command;

  private Shell(Path directory, String command) {
    this.directory = directory;
    this.stem = directory.resolve("shell" + SERIAL.incrementAndGet()).toString();
    this.command = command;
  }

  /** A shell in no slot. The starter makes the command, with its user, that runs a script. */
  static Shell outside(Sandbox sandbox, Function<String, Command> starter) {
    Shell shell = new Shell(sandbox.work(), "sh");
    starter.apply(shell.recorded(SERVE + shell.stem)).start();
    return shell.awaitStart();
  }

  /** Runs {@code allot REQUEST} here in the background, and waits until the job has started. */
  Shell start(String request) {
    return ask(request).awaitStart();
  }

  /** The same, for a job that must wait. */
  Shell enqueue(String request) {
    Shell job = ask(request);
    job.await("its place in the queue", () -> job.err().contains("waiting") || job.hasStarted());
    if (job.hasStarted()) {
      throw new AssertionError("a job that should wait has started: " + job);
    }
    return job;
  }

  private Shell ask(String request) {
    Shell job = new Shell(directory, "allot " + request);
    send("{ " + job.recorded(job.command + " -- " + SERVE + job.stem) + "; } &");
    return job;
  }

  /** Runs a script here, to its end. */
  Result run(String script) {
    Shell step = new Shell(directory, script);
    send(step.recorded("(" + script + "\n) </dev/null"));
    return step.awaitEnd();
  }

  /** Types a line, and does not wait for it. */
  void send(String line) {
    try (FileChannel pipe = FileChannel.open(Path.of(stem + ".in"), READ, WRITE)) {
      pipe.write(ByteBuffer.wrap((line + "\n").getBytes(UTF_8)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Makes the shell exit, and gives what its wrapper left. */
  Result leave() {
    send("exit 0");
    return awaitEnd();
  }

  Shell awaitStart() {
    await("its start", this::hasStarted);
    return this;
  }

  Result awaitEnd() {
    await("its end", this::hasEnded);
    return new Result(command, Integer.parseInt(file("status").strip()), file("out"), err());
  }

  boolean hasStarted() {
    return file("up").endsWith("\n");
  }

  long pid() {
    return Long.parseLong(file("up").split(" ", 2)[0]);
  }

  /** The shell's parent, which under {@code allot run} is the wrapper. */
  long wrapper() {
    return ProcessHandle.of(pid()).flatMap(ProcessHandle::parent).orElseThrow().pid();
  }

  String slot() {
    return file("up").split(" ", 2)[1].strip();
  }

  /** What the kernel lets it run on. */
  CpuSet cpus() {
    return Machine.affinity(pid());
  }

  String err() {
    return file("err");
  }

  /** Kills what has been started from this shell, wrappers included, and then the shell. */
  void close() {
    ProcessHandle.of(pid())
        .ifPresent(
            shell -> {
              shell.descendants().toList().forEach(ProcessHandle::destroyForcibly);
              shell.destroyForcibly();
            });
  }

  private String recorded(String script) {
    return "%s >%s.out 2>%2$s.err; echo $? >%2$s.status".formatted(script, stem);
  }

  private boolean hasEnded() {
    return file("status").endsWith("\n");
  }

  private void await(String what, BooleanSupplier condition) {
    Await.value(what, () -> this, shell -> hasEnded() || condition.getAsBoolean());
    if (!condition.getAsBoolean()) {
      throw new AssertionError("ended while we waited for " + what + ": " + this);
    }
  }

  private String file(String suffix) {
    Path file = Path.of(stem + "." + suffix);
    try {
      return Files.exists(file) ? Files.readString(file) : "";
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String toString() {
    return command + "\n-- out\n" + file("out") + "-- err\n" + err();
  }
}
