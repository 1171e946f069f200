package allot.cli;

import static org.assertj.core.api.Assertions.assertThat;

import allot.agent.protocol.Message;
import allot.cli.client.FakeAgent;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands from their arguments to their output, with an agent whose answers are fixed. */
class AgentCommandsTest {
  @TempDir Path directory;
  private FakeAgent agent;
  private Message answer =
      new Message("ads")
          .add("ad", "[Name = \"slot1@n\"; Machine = \"n\"; Cpus = 3; ClusterId = 1]")
          .add("ad", "[Name = \"slot1_1@n\"; Cpus = 1; ClusterId = 2; Cmd = \"\u009b2J\"]");
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  @BeforeEach
  void listen() throws IOException {
    agent = new FakeAgent(directory.resolve("socket"), question -> answer.encode());
    System.setProperty("allot.socket", directory.resolve("socket").toString());
  }

  @AfterEach
  void stop() throws IOException {
    agent.close();
    System.clearProperty("allot.socket");
    System.clearProperty("allot.socket.kind");
  }

  private int allot(String... arguments) {
    return Main.run(new PrintWriter(out), new PrintWriter(err), arguments);
  }

  private Message sent(String... arguments) {
    answer = new Message("ok");
    assertThat(allot(arguments)).as("%s", err).isZero();
    return agent.received().get(agent.received().size() - 1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          status --af Name Cpus*2                         | slot1@n 6;slot1_1@n 2;
          status SLOT1_1 -af Cpus                         | 1;
          status slot1@n -af Cpus                         | 3;
          status n -af Cpus                               | 3;
          status -af Cpus -constraint Cpus<2              | 1;
          status --constraint Cpus>0 -const Cpus>1 -af Cpus | 3;
          status --constraint Missing>1 -json             | [];
          status slot1 -af:h Cpus Name                    | Cpus Name;3    slot1@n;
          status slot1 -l                                 | ClusterId = 1;Cpus = 3;Machine = "n";Name = "slot1@n";;
          """)
  void listsWhatWasAskedFor(String commandLine, String expected) {
    assertThat(allot(commandLine.split(" "))).as("%s", err).isZero();
    assertThat(out.toString().replace('\n', ';')).isEqualTo(expected);
  }

  @Test
  void theAgentChoosesTheJobs() {
    assertThat(allot("queue", "2.0", "7-9", "--name", "fit", "--me")).isZero();

    Message query = agent.received().get(0);
    assertThat(query.all("job")).containsExactly("2", "7-9");
    assertThat(query.all("name")).containsExactly("fit");
    assertThat(query.isYes("own")).isTrue();
  }

  @Test
  void jsonIsOneArrayOfPlainAscii() throws IOException {
    assertThat(allot("queue", "--json")).isZero();

    JsonNode jobs = new ObjectMapper().readTree(out.toString());
    assertThat(jobs.get(0).get("Cpus").intValue()).isEqualTo(3);
    assertThat(jobs.get(1).get("Cmd").textValue()).isEqualTo("\u009b2J");
    assertThat(out.toString()).isASCII();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          status --constraint Cpus> | --constraint 'Cpus>':
          status --json --af Name   | choose one
          status -af:z Name         | not z
          status --nonsense         | see `allot status --help`
          cancel 1 seven            | 'seven' is not a job's number
          cancel 7.1                | '7.1' is not a job's number
          cancel @jobs              | '@jobs' is not a job's number
          cancel                    | say which jobs
          set limit                 | is not one NAME=VALUE
          set a=1 b=2               | is not one NAME=VALUE
          explain -c 2 7            | not both
          explain 3-5               | `allot queue 3-5` shows
          explain --name sweep      | one job's number
          explain -f /no/such.sub   | /no/such.sub: no such file or directory
          explain -f /              | is a directory
          explain -f /dev/zero      | at most 1 MiB
          stauts                    | did you mean `allot status`?
          q                         | did you mean `allot queue`?
          rnu                       | did you mean `allot run`?
          python                    | `allot run COMMAND` runs a program
          """)
  void badInputNeverReachesTheAgent(String commandLine, String message) {
    assertThat(allot(commandLine.split(" "))).isEqualTo(125);
    assertThat(err.toString()).startsWith("allot: ").contains(message).hasLineCount(1);
    assertThat(out.toString()).isEmpty();
    assertThat(agent.received()).isEmpty();
  }

  @Test
  void anUnknownSlotIsNamed() {
    assertThat(allot("status", "slot9")).isEqualTo(125);
    assertThat(err.toString()).contains("there is no slot 'slot9'");
  }

  @Test
  void sendsWhatWasTyped() {
    assertThat(sent("cancel", "7", "8.0").all("job")).containsExactly("7", "8");
    assertThat(sent("set", "START = a == b").text("value")).hasValue("a == b");
    assertThat(sent("set", "limit", "=", "8").text("name")).hasValue("limit");
    assertThat(sent("unset", "limit").text("name")).hasValue("limit");
    assertThat(sent("reload").kind()).isEqualTo("reload");
    assertThat(sent("explain", "7").text("job")).hasValue("7");
  }

  @Test
  void explainSendsOptionsInOrderAndTheFilesBytes() throws IOException {
    byte[] latin1 = {'#', (byte) 0xe9, '\n'};
    Path file = Files.write(directory.resolve("job.sub"), latin1);

    Message question =
        sent(
            "explain",
            "-c2",
            "-a",
            "x = \"1,2\"",
            "--mem=1G",
            "-q",
            "-f",
            file.toString(),
            "--no-wait",
            "--cpus",
            "4",
            "-r",
            "Spindle=1",
            "make",
            "-j",
            "-c",
            "9");

    assertThat(question.all("option"))
        .containsExactly(
            "cpus=2", "append=x = \"1,2\"", "memory=1G", "cpus=4", "resource=Spindle=1");
    assertThat(question.bytes("file").orElseThrow()).isEqualTo(latin1);
    assertThat(question.text("file_name")).hasValue(file.toString());
  }

  @Test
  void showsTheAgentsWordsAsTextAndTakesItsStatus() {
    answer =
        new Message("ok").add("line", "a\033[2J").add("message", "b\nallot: c").add("status", 75);

    assertThat(allot("explain", "1")).isEqualTo(75);
    assertThat(out).hasToString("a\\x1b[2J\n");
    assertThat(err).hasToString("allot: b\n  allot: c\n");
  }

  @ParameterizedTest
  @CsvSource({"personal, 0, No jobs.", "system, 125, ''", "named, 125, ''"})
  void onlyAMissingPersonalAgentIsAnEmptyQueue(String kind, int status, String output) {
    System.setProperty("allot.socket", directory.resolve("absent").toString());
    System.setProperty("allot.socket.kind", kind);

    assertThat(allot("queue")).isEqualTo(status);
    assertThat(out.toString().strip()).isEqualTo(output);
    assertThat(err.toString().contains(directory + "/absent")).isEqualTo(status != 0);
  }

  @Test
  void everyCommandIsListedAndHasHelp() {
    assertThat(allot("--help")).isZero();
    assertThat(out.toString()).contains("\n  run ", "\n  exec ");
    for (String name : Catalog.summaries().keySet()) {
      assertThat(allot("help", name)).isZero();
      String usage = Catalog.isTheWrappers(name) ? "COMMAND" : name;
      assertThat(out.toString()).contains("\n  " + name + " ", "Usage: allot " + usage);
    }
  }

  @Test
  void theVersionIsTheBuilds() throws IOException {
    assertThat(allot("--version")).isZero();
    assertThat(Path.of(System.getProperty("allot.root"), "pom.xml"))
        .content()
        .contains("<revision>" + out.toString().substring(6).strip() + "<");
  }
}
