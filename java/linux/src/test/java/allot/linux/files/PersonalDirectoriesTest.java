package allot.linux.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PersonalDirectoriesTest {
  @Test
  void hostsThatShareAHomeKeepApart(@TempDir Path home) throws IOException {
    Map<String, String> environment = Map.of("HOME", home.toString(), "XDG_STATE_HOME", "relative");
    Path runtime = home.resolve("key/state");

    Path one = PersonalDirectories.of(runtime, environment, "one").lasting().orElseThrow();
    Path other = PersonalDirectories.of(runtime, environment, "../two").lasting().orElseThrow();

    assertThat(one).hasParentRaw(home.resolve(".local/state/allot")).isNotEqualTo(other);
    assertThat(other.normalize()).hasParentRaw(one.getParent());
  }

  @Test
  void aCallerWithOtherVariablesFindsTheStateInUse(@TempDir Path directory) throws IOException {
    Path runtime = directory.resolve("state");
    assertThat(PersonalDirectories.of(runtime, Map.of(), "host").lasting()).isEmpty();

    PersonalDirectories first =
        PersonalDirectories.of(runtime, Map.of("XDG_STATE_HOME", "/a"), "host");
    first.link();

    assertThat(PersonalDirectories.of(runtime, Map.of("XDG_STATE_HOME", "/b"), "host"))
        .isEqualTo(first);
  }
}
