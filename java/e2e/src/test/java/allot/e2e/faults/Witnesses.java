package allot.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Ad;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Cgroups;
import allot.e2e.harness.Command;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Product;
import allot.e2e.harness.Sandbox;
import java.io.File;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** An agent whose jobs check their own grants: see native/faults/witness.c. */
final class Witnesses {
  static final Path HELPERS = Product.SOURCE.resolve("java/e2e/target/faults");
  static final String PROGRAM = HELPERS.resolve("witness").toString();
  static final int MEMORY_MIB = 512;

  final Agent agent;
  private final Sandbox sandbox;
  private final Path log;
  private String levels = "";

  Witnesses(Sandbox sandbox) {
    this.sandbox = sandbox;
    sandbox.file("locks", "");
    log = sandbox.file("log", "");
    agent =
        sandbox.agent(
            "NUM_CPUS = 2",
            "KILLING_TIMEOUT = 0",
            "MEMORY = " + MEMORY_MIB,
            "MACHINE_RESOURCE_Port = left, right",
            Cgroups.areWritable() ? "MACHINE_RESOURCE_DEVICES_Port = " + makeNodes() : "");
  }

  /** Major 60 is set aside for experiments, and has no driver. */
  private String makeNodes() {
    sandbox
        .shell("mknod left c 60 0 && mknod right c 60 1")
        .in(sandbox.directory())
        .run()
        .succeeded();
    return "%s/left, %1$s/right".formatted(sandbox.directory());
  }

  /** Starts the agent, and from then on holds its jobs to the levels that it announces. */
  void start() {
    Ad self = agent.start().self();
    levels =
        (self.has("CgroupRoot") ? "cgroup " : "")
            + (self.text("MemoryEnforcement").equals("kernel") ? "memory " : "")
            + (self.text("DeviceEnforcement").equals("kernel") ? "devices" : "");
  }

  String levels() {
    return levels;
  }

  /** {@code allot WORDS}, split at spaces, whose command should be {@link #PROGRAM}. */
  Command allot(String words) {
    return agent
        .allot(words.split(" +"))
        .env("WITNESS_DIRECTORY", sandbox.directory().toString())
        .env("WITNESS_MEMORY", Integer.toString(MEMORY_MIB))
        .env("WITNESS_LEVELS", levels);
  }

  /** The rest of each line of the jobs' log that starts with this word. */
  List<String> logged(String word) {
    return Machine.read(log)
        .lines()
        .filter(line -> line.startsWith(word + " "))
        .map(line -> line.substring(word.length() + 1))
        .toList();
  }

  void assertNoViolation() {
    assertThat(logged("violation").stream().limit(10)).isEmpty();
    assertThat(new HashSet<>(logged("ran"))).as("no job ran twice").hasSameSizeAs(logged("ran"));
  }

  /** Waits until no job has left a process, a cgroup, a file or a booking. */
  void awaitNothingLeft() {
    agent.awaitIdle();
    agent.job("--no-wait -c 2 -r Port=2 -m " + MEMORY_MIB, "true").run().succeeded();
    for (String name : List.of("records", "record-copies", "jobs")) {
      File directory = agent.state().resolve(name).toFile();
      Await.value(
          name + " to be empty",
          () -> directory.exists() ? List.of(directory.list()) : List.of(),
          List::isEmpty);
    }
    Await.value("only the agent to be left", sandbox::processes, left -> left.size() == 1);
    assertThat(agent.self().value("Faults").toString()).doesNotContain("\"");
  }

  /** Those of the BPF programs that jobs had which the kernel still has. */
  Set<String> filtersLeft() {
    Set<String> left = new HashSet<>(logged("filter"));
    left.retainAll(new HashSet<>(sandbox.command(PROGRAM, "--filters").run().lines()));
    return left;
  }
}
