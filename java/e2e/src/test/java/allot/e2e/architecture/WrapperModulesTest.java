package allot.e2e.architecture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A module of the wrapper is a C file with its header. */
class WrapperModulesTest {
  @Test
  void noModulesIncludeEachOther() throws IOException {
    assertThat(cyclesIn(Path.of(System.getProperty("allot.root"), "native/wrapper"))).isEmpty();
  }

  @Test
  void aCycleIsFoundAndNamed(@TempDir Path directory) throws IOException {
    Files.writeString(directory.resolve("hen.c"), "#include \"hen.h\"\n#include \"egg.h\"\n");
    Files.writeString(directory.resolve("egg.h"), "#include \"hen.h\" /* struct hen */\n");

    assertThat(cyclesIn(directory)).contains("hen", "egg");
  }

  private static String cyclesIn(Path directory) throws IOException {
    String script = "grep '^#include \"' *.[ch] | sed 's/\\..*e \"/ /; s/\\.h\".*//' | tsort";
    Process process =
        new ProcessBuilder("sh", "-c", script)
            .directory(directory.toFile())
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    return new String(process.getErrorStream().readAllBytes(), UTF_8);
  }
}
