package allot.cli.submit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.core.InputException;
import allot.core.Place;
import allot.core.submit.SubmitEnvironment.Submitter;
import allot.core.submit.SubmitLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CallerEnvironmentTest {
  private static final Place HERE = new Place("job.sub", 3);

  @TempDir Path directory;
  private CallerEnvironment caller;

  @BeforeEach
  void makeFiles() throws IOException {
    Files.createDirectory(directory.resolve("d"));
    for (String name : List.of("b.dat", "a.dat", ".hidden.dat", "d/c.dat")) {
      Files.writeString(directory.resolve(name), name);
    }
    caller = callerIn(directory);
  }

  static CallerEnvironment callerIn(Path directory) {
    ZonedDateTime time = ZonedDateTime.parse("2030-01-01T00:00Z");
    return new CallerEnvironment(new Submitter(Map.of(), directory.toString(), "X86_64", time, 0));
  }

  @ParameterizedTest
  @CsvSource({
    "*, a.dat b.dat d/",
    "*/, d/",
    ".h*, .hidden.dat",
    "./[b-z].da?, ./b.dat",
    "*/c.dat, d/c.dat",
    "absent, ''"
  })
  void patternsMatchAsInAShell(String pattern, String paths) throws InputException {
    assertThat(String.join(" ", caller.matching(pattern, HERE))).isEqualTo(paths);
  }

  @Test
  void anAbsolutePatternGivesAbsolutePaths() throws InputException {
    assertThat(caller.matching(directory + "/a*", HERE)).containsExactly(directory + "/a.dat");
  }

  @Test
  void filesStartFromTheCallersDirectory() throws InputException {
    assertThat(caller.read("d/c.dat", HERE).orElseThrow().bytes())
        .asString(UTF_8)
        .isEqualTo("d/c.dat");
    assertThat(caller.read("absent", HERE)).isEmpty();
  }

  @Test
  void commandsRunInTheDirectoryOfThisProcess() throws InputException, IOException {
    assertThat(CallerEnvironment.here().run(List.of("pwd", "-P"), HERE).bytes())
        .asString(UTF_8)
        .isEqualTo(Path.of("").toRealPath() + "\n");
  }

  @Test
  void endlessOutputIsCutOff() throws InputException {
    assertThat(caller.run(List.of("yes"), HERE).bytes()).hasSize(SubmitLimits.MAX_SOURCE_BYTES + 1);
  }

  @Test
  void failuresNameTheLine() {
    assertThatThrownBy(() -> caller.run(List.of("false"), HERE))
        .hasMessage("job.sub, line 3: 'false' failed, with status 1");
    assertThatThrownBy(() -> caller.read("d", HERE))
        .hasMessageStartingWith("job.sub, line 3: 'd' is a directory");
    assertThatThrownBy(() -> caller.matching("[a", HERE))
        .hasMessageStartingWith("job.sub, line 3: '[a' is not a pattern");
  }
}
