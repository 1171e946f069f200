package allot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Command;
import allot.e2e.harness.Job;
import allot.e2e.harness.Result;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code allot submit}, from the file to what its jobs leave behind. */
class SubmitIT {
  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();

  private static Agent agent;

  @BeforeAll
  static void startAgent() {
    agent = SANDBOX.agent("NUM_CPUS = 4", "MEMORY = 1024", "MACHINE_RESOURCE_GPU = 1").start();
  }

  private static Command submit(String text) {
    return agent.allot("submit", SANDBOX.file("job.sub", text).toString());
  }

  private static List<String> linesOf(String name) throws IOException {
    return Files.readAllLines(SANDBOX.work().resolve(name));
  }

  @Test
  void eachJobRunsAsTheCallerWithItsOwnArgumentsStreamsAndShare() throws IOException {
    Path program =
        SANDBOX.script(
            "show.sh",
            "printf '[%s]' \"$@\"; echo; echo $ALLOT_JOB $MEMORY $WORD $(id -u) $PWD; cat; echo e >&2");
    Path directory = Files.createDirectory(SANDBOX.work().resolve("run"));
    directory.toFile().setWritable(true, false);
    Files.writeString(directory.resolve("in"), "fed\n");

    Result result =
        submit(
                """
                executable = %s
                arguments = "$(Process) 'caf\u00e9 $(size)' $(DOLLAR)HOME"
                environment = "WORD='a b'"
                initialdir = run
                input = in
                output = $(Process).out
                error = $(Process).err
                log = job.log
                request_memory = $(size)
                request_gpu = 1
                queue size in (128M, 256M)
                """
                    .formatted(program))
            .as(User.ORDINARY)
            .run()
            .succeeded()
            .said("line 8: log is not supported", "submitted 2 jobs", "allot queue");
    agent.awaitIdle();

    String rest = " a b " + User.ORDINARY.uid() + " " + directory;
    assertThat(result.lines()).hasSize(2);
    assertThat(linesOf("run/0.out"))
        .containsExactly(
            "[0][caf\u00e9 128M][$HOME]", result.lines().get(0) + " 128" + rest, "fed");
    assertThat(linesOf("run/1.out"))
        .containsExactly(
            "[1][caf\u00e9 256M][$HOME]", result.lines().get(1) + " 256" + rest, "fed");
    assertThat(linesOf("run/1.err")).containsExactly("e");
  }

  @Test
  void getenvDecidesWhatAJobInherits() throws IOException {
    submit(
            """
            shell = echo "$KEPT/$OTHER/$LC_ALL/$CORES"
            output = env.$(Process)
            getenv = $(which)
            queue which in (false, KE*, true)
            """)
        .env("KEPT", "k")
        .env("OTHER", "o")
        .env("CONDOR_SUBMIT_SPECS", "request_cpus = 2")
        .run()
        .succeeded();
    agent.awaitIdle();

    assertThat(linesOf("env.0")).containsExactly("///1");
    assertThat(linesOf("env.1")).containsExactly("k///1");
    assertThat(linesOf("env.2")).containsExactly("k/o//1");
  }

  @Test
  void itReturnsWhileItsJobsWaitAndTheyRunLater() throws IOException {
    Job holder = agent.hold("-c", "4");

    submit("shell = echo $(Cluster)\noutput = later.$(Process)\nqueue 2\n").run().succeeded();

    assertThat(agent.waiting()).hasSize(2);
    holder.release();
    agent.awaitIdle();
    assertThat(linesOf("later.0"))
        .isEqualTo(linesOf("later.1"))
        .singleElement()
        .asString()
        .containsOnlyDigits();
  }

  @Test
  void nothingStartsIfTheLastJobCouldNeverRun() {
    Result result =
        submit("shell = true\noutput = never.$(n)\nrequest_cpus = $(n)\nqueue n in (1, 99)\n")
            .run()
            .exited(125)
            .said("line 4: no job was started", "99");

    assertThat(result.out()).isEmpty();
    assertThat(SANDBOX.work().resolve("never.1")).doesNotExist();
  }

  @Test
  void aDryRunPrintsTheCommandsAndStartsNothing() {
    Result result =
        submit("shell = touch $(name)\noutput = dry.out\nqueue\n")
            .with("name=made", "--dry-run")
            .run()
            .succeeded();

    assertThat(result.lines()).singleElement().asString().endsWith("-- /bin/sh -c 'touch made'");
    assertThat(SANDBOX.work().resolve("dry.out")).doesNotExist();
  }

  @Test
  void onlySubmitReadsTheCallersFilesAndEnvironment() throws IOException {
    Path common = SANDBOX.file("common.sub", "request_memory = $ENV(SIZE)\n");
    String text = "include : " + common + "\nshell = echo $MEMORY\noutput = size\nqueue\n";

    submit(text).env("SIZE", "384M").run().succeeded();
    agent.awaitIdle();

    assertThat(linesOf("size")).containsExactly("384");
    agent
        .allot("run", "-f", SANDBOX.file("job.sub", text).toString(), "true")
        .run()
        .exited(125)
        .said("job.sub, line 1", "allot submit");
  }
}
