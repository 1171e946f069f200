package allot.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import allot.agent.protocol.Message;
import allot.cli.client.FakeAgent;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What only a JVM of its own can show: its streams, its environment and the classes it loads. */
class MainTest {
  @TempDir Path directory;
  private FakeAgent agent;

  @BeforeEach
  void listen() throws IOException {
    Message ads = new Message("ads").add("ad", "[Name = \"slot1@n\"]");
    agent =
        new FakeAgent(
            directory.resolve("socket"),
            question -> (question.kind().equals("query") ? ads : new Message("ok")).encode());
  }

  @AfterEach
  void stop() throws IOException {
    agent.close();
  }

  private ProcessBuilder allot(String... arguments) {
    List<String> line = new ArrayList<>();
    line.add(System.getProperty("java.home") + "/bin/java");
    line.addAll(List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
    line.add("-Xlog:class+load:file=" + directory.resolve("classes"));
    line.add("-Dallot.socket=" + directory.resolve("socket"));
    line.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
    line.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(line);
    builder.environment().clear();
    return builder;
  }

  private static String complaints(Process process) throws IOException {
    return new String(process.getErrorStream().readAllBytes(), UTF_8);
  }

  @Test
  void statusLoadsNoHeavyLibrary() throws Exception {
    assertThat(allot("status").start().waitFor()).isZero();

    assertThat(Files.readAllLines(directory.resolve("classes")))
        .anyMatch(line -> line.contains("allot.cli.view.SlotTable "))
        .noneMatch(line -> line.matches(".*\\] (com.sun.jna|jnr|oshi|com.fasterxml|org.slf4j).*"));
  }

  @Test
  void aClosedPipeIsQuiet() throws Exception {
    Process process = allot("status").start();
    process.getInputStream().close();

    assertThat(complaints(process)).isEmpty();
    assertThat(process.waitFor()).isZero();
  }

  @Test
  void aFullDiskIsNot() throws Exception {
    Process process = allot("status").redirectOutput(new File("/dev/full")).start();

    assertThat(complaints(process)).startsWith("allot: cannot write the output");
    assertThat(process.waitFor()).isEqualTo(125);
  }

  @Test
  void explainSendsTheVariablesThatRunWould() throws Exception {
    ProcessBuilder explain = allot("explain");
    explain.environment().put("CONDOR_REQUIREMENTS", "Memory >= 1024");
    explain.environment().put("CONDOR_SUBMIT_SPECS", "RequestCpus = 2");

    assertThat(explain.start().waitFor()).isZero();
    assertThat(agent.received().get(0).text("requirements")).hasValue("Memory >= 1024");
    assertThat(agent.received().get(0).text("specs")).hasValue("RequestCpus = 2");
  }
}
