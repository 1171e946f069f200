package allot.cli.submit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.core.InputException;
import allot.core.submit.SourceFile;
import allot.core.submit.Submission;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PreflightTest {
  @TempDir Path directory;

  @BeforeEach
  void makeFiles() throws IOException {
    Files.writeString(directory.resolve("job.sh"), "#!/bin/sh\n").toFile().setExecutable(true);
    Files.writeString(Files.createDirectory(directory.resolve("d")).resolve("data"), "");
    Files.createSymbolicLink(directory.resolve("link"), Path.of("d/data"));
  }

  private List<String> check(String lines) throws IOException, InputException {
    String text = "executable = job.sh\n" + lines.replace(" ;; ", "\n") + "\nqueue 2";
    Submission submission =
        Submission.read(
            new SourceFile("job.sub", text.getBytes(UTF_8)),
            List.of(),
            1,
            List.of(),
            CallerEnvironmentTest.callerIn(directory));
    return Preflight.check(
        submission.jobs().stream().map(Submission.Job::launch).toList(), directory, "job.sub");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          executable = python                   | PATH is not searched
          executable = "job.sh"                 | leave out the quotes
          initialdir = run$(Process)            | there is no directory
          input = data                          | there is no file
          output = logs/out                     | make it first
          error = d                             | is a directory
          output = link ;; input = d/data       | would be emptied
          output = job.sub                      | would be emptied
          output = ./job.sh                     | would be emptied
          """)
  void aBadPathNamesItsLine(String lines, String cure) {
    assertThatThrownBy(() -> check(lines))
        .hasMessageStartingWith("job.sub, line 2: ")
        .hasMessageContaining(cure);
  }

  @Test
  void streamsAreSoughtInTheInitialDirectoryAndTheExecutableIsNot() throws Exception {
    assertThat(check("initialdir = d ;; input = data ;; output = $(Process) ;; error = $(Process)"))
        .isEmpty();
    assertThat(directory.resolve("d/0")).doesNotExist();
  }

  @Test
  void jobsThatShareAnOutputFileAreWarnedOf() throws Exception {
    assertThat(check("output = out ;; error = /dev/null"))
        .singleElement()
        .asString()
        .contains("line 2: output names one file for several jobs");
  }
}
