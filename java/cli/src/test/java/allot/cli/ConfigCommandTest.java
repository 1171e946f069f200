package allot.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfigCommandTest {
  @TempDir Path dir;

  private record Result(int status, String out, String err) {}

  private Result config(String text, String... arguments) throws IOException {
    Path file = Files.writeString(dir.resolve("a.conf"), text);
    List<String> line = new ArrayList<>(List.of("config", "--config", file.toString()));
    line.addAll(List.of(arguments));
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status = Main.run(new PrintWriter(out), new PrintWriter(err), line.toArray(String[]::new));
    return new Result(
        status, out.toString().replace(dir + "/", ""), err.toString().replace(dir + "/", ""));
  }

  @Test
  void printsBareValues() throws IOException {
    assertThat(config("A = 1\nB = $(Z) b", "a", "B")).isEqualTo(new Result(0, "1\n b\n", ""));
    assertThat(config("A = 1", "Z", "A"))
        .isEqualTo(new Result(1, "1\n", "allot: Z is not defined\n"));
  }

  @Test
  void aKnobIsDescribedWithItsDefault() throws IOException {
    assertThat(config("", "--describe", "halflife").out())
        .endsWith(".\nPRIORITY_HALFLIFE = 1d\n\n");
    assertThat(config("", "--describe", "USER_GPUS_QUOTA_bo").out())
        .endsWith("\nUSER_<Resource>_QUOTA_<user> =\n\n");
    assertThat(config("", "--describe", "nonsense").status()).isEqualTo(1);
    assertThat(config("", "FAIR_SHARE").err()).endsWith("is not defined; its default is true\n");
  }

  @Test
  void aValueCanBeShownThoughNoAgentWouldStartWithIt() throws IOException {
    assertThat(config("MEMORY = lots", "MEMORY").out()).isEqualTo("lots\n");
    Result check = config("MEMORY = lots", "--check");
    assertThat(check.status()).isEqualTo(125);
    assertThat(check.err()).startsWith("allot: a.conf, line 1: MEMORY: 'lots' is not a number");
  }

  @Test
  void aBadFileOrCommandLineIsRefused() throws IOException {
    assertThat(config("words", "A").status()).isEqualTo(125);
    assertThat(config("").status()).isEqualTo(125);
    assertThat(config("", "--check", "--dump").status()).isEqualTo(125);
  }

  @Test
  void checkShowsSlotsWarningsAndIgnoredKnobs() throws IOException {
    Result result =
        config(
            "NUM_CPUS = 3\nMEMORY = 300\nuse FEATURE : StaticSlots\nSUSPEND = True\nMEMROY = 1",
            "--check");
    assertThat(result.status()).isZero();
    assertThat(result.out())
        .contains(
            "a.conf loads, with 3 slots:\n  slot1 to slot3: static, Cpus 1, Memory 100 MiB\n",
            "warning: a.conf, line 4: allot does not act on SUSPEND",
            "ignored: a.conf, line 5: MEMROY; did you mean MEMORY?\n");
  }

  @Test
  void theDumpReadsBack() throws IOException {
    String dump = config("X @=t\na\n@end\n@t\nY = <$(HOUR)>\nZ = 1\nSTARTD.Z = 2", "--dump").out();
    assertThat(dump).contains("# a.conf, line 5\nY = <3600>\n");
    assertThat(config(dump, "X", "Y", "Z").out()).isEqualTo("a\n@end\n<3600>\n2\n");
  }
}
