package allot.e2e.htcondor;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Command;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Product;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A live HTCondor pool on loopback, whose machines have the product's drop-in files. */
final class CondorPool implements AutoCloseable {
  /** Only there may the daemons be root and make cgroups. */
  static final boolean IN_GUEST = Files.isDirectory(Path.of("/run/guest"));

  static final Path TOOL = Product.SOURCE.resolve("cgroups/htcondor/pool");

  private final Sandbox sandbox;
  private final Command command;
  private int machines;
  private int submitted;
  private Running process;
  private Path directory;

  CondorPool(Sandbox sandbox) {
    this.sandbox = sandbox;
    command =
        sandbox
            .command(TOOL.toString())
            .with("-p", Integer.toString(freePort()))
            .env("ALLOT_HTCONDOR_SUITE", System.getProperty("allot.htcondor.suite", ""))
            .env("TMPDIR", sandbox.work().toString());
    if (IN_GUEST) {
      command.with("-r");
    }
  }

  /** The first machine has every daemon, and the second only a startd. */
  CondorPool machine(Agent agent, String... configuration) {
    String option = machines++ == 0 ? "-c" : "-s";
    List<Path> files = new ArrayList<>(dropIns());
    files.add(
        sandbox.file("10-node" + machines + ".conf", String.join("\n", configuration) + "\n"));
    String paths = "ALLOT_HOME = %s\nALLOT_SOCKET = %s\n".formatted(Product.HOME, agent.socket());
    files.add(sandbox.file("99-paths" + machines + ".conf", paths));
    files.forEach(file -> command.with(option, file.toString()));
    return this;
  }

  /** The only machine, as it is before {@code allot htcondor install}. */
  CondorPool machineWithoutAllot(String configuration) {
    command.with("-c", sandbox.file("10-node.conf", configuration + "\n").toString());
    return this;
  }

  CondorPool withDefaultIntervals() {
    command.with("-d");
    return this;
  }

  CondorPool start() {
    process = command.with("--", "sh", "-c", "echo \"$CONDOR_CONFIG\"; read -r _").start();
    directory = Path.of(process.awaitLines(1).get(0)).getParent().getParent();
    return this;
  }

  /** Where commands start, and jobs keep their files. */
  Path home() {
    return directory.resolve("home");
  }

  /** Holds a machine's condor_config, config.d and log. Machines count from 1. */
  Path machineDirectory(int machine) {
    return directory.resolve("node" + machine);
  }

  /** A script with HTCondor's commands and allot on its PATH. */
  Command shell(String script) {
    return sandbox
        .shell("PATH=" + directory.resolve("bin") + ":$PATH\n" + script)
        .env("CONDOR_CONFIG", machineDirectory(1).resolve("condor_config").toString())
        .env("TMPDIR", home().toString())
        .in(home());
  }

  /** What a script that must succeed prints. */
  String ask(String script) {
    return shell(script).run().succeeded().out().strip();
  }

  /** Submits a sh script. The lines are submit commands; {@code count = N} queues N jobs. */
  CondorJob submit(String script, String... lines) {
    String name = "job" + ++submitted;
    Path program = sandbox.script(name, script);
    String description =
        """
        executable = %s
        output = %2$s.out
        error = %2$s.err
        log = %2$s.log
        request_memory = 128
        request_disk = 1M
        %3$s
        queue $(count:1)
        """
            .formatted(program, name, String.join("\n", lines));
    String ids = ask("condor_submit -terse " + sandbox.file(name + ".sub", description));
    return new CondorJob(this, ids.substring(0, ids.indexOf('.')), home().resolve(name));
  }

  @Override
  public void close() {
    process.finish();
  }

  private static List<Path> dropIns() {
    try (Stream<Path> files = Files.list(Product.HOME.resolve("etc/htcondor"))) {
      return files.filter(file -> file.toString().endsWith(".conf")).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static int freePort() {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A cluster of jobs, as its files and the schedd show it. */
  record CondorJob(CondorPool pool, String cluster, Path stem) {
    static final String STARTED = "001";
    static final String EVICTED = "004";
    static final String FINISHED = "005";
    static final String HELD = "012";

    String out() {
      return read(".out").strip();
    }

    String log() {
      return read(".log");
    }

    long count(String event) {
      return log().lines().filter(line -> line.startsWith(event + " (")).count();
    }

    CondorJob await(String event, int times) {
      Await.value(times + " of event " + event, this::log, log -> count(event) >= times);
      return this;
    }

    CondorJob await(String event) {
      return await(event, 1);
    }

    /** Of a job that is still in the queue. */
    String attribute(String name) {
      return pool.ask("condor_q " + cluster + " -af " + name);
    }

    private String read(String suffix) {
      Path file = Path.of(stem + suffix);
      return Files.exists(file) ? Machine.read(file) : "";
    }
  }
}
