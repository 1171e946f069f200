package allot.agent.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExitFilesTest {
  @Test
  void aStatusThatIsLeftDuringASweepStays(@TempDir Path state) throws IOException {
    ExitFiles exits = new ExitFiles(state, false);
    Files.createFile(exits.directory().resolve("1.1.token.exit.0"));
    Path known = Files.createFile(exits.directory().resolve("1.2.token.exit.0"));
    List<Path> listed = exits.list();
    Path late = Files.createFile(exits.directory().resolve("1.3.token.exit.0"));

    ExitFiles.removeAllBut(listed, Set.of(2L));

    assertThat(exits.list()).containsExactlyInAnyOrder(known, late);
  }
}
