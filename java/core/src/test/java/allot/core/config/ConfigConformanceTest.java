package allot.core.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.core.InputException;
import allot.core.machine.Corpus;
import allot.core.machine.Setups;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ConfigConformanceTest {
  /** Quirks that allot reads as their authors meant them. */
  private static final Map<String, String> READ_INSTEAD =
      Map.ofEntries(
          entry("space-011", "1"),
          entry("space-012", "2"),
          entry("space-013", "1"),
          entry("default-008", "1/4 25% a,b"),
          entry("default-011", "24*3600"),
          entry("default-013", "\"s\""),
          entry("default-014", "-1"),
          entry("continue-007", "a b"),
          entry("continue-011", "a "),
          entry("continue-016", "a "),
          entry("multiline-016", "1"),
          entry("function-006", "12"));

  /** Quirks that allot refuses, and the cause that it gives. */
  private static final Map<String, String> REFUSED_INSTEAD =
      Map.of("basic-025", "'X Y' is not a name", "basic-027", "+= does not append");

  static Stream<Named<JsonNode>> cases() throws IOException {
    return Corpus.cases("config.jsonl");
  }

  @ParameterizedTest
  @MethodSource("cases")
  void givesHtcondorsValueOrAListedException(JsonNode example) throws Exception {
    String id = example.get("id").asText();
    if (READ_INSTEAD.containsKey(id) || REFUSED_INSTEAD.containsKey(id)) {
      assertThat(example.has("quirk")).isTrue();
      Path manual = Path.of(System.getProperty("allot.root"), "docs/reference/configuration.md");
      assertThat(Files.readString(manual)).containsOnlyOnce(id);
    }
    if (READ_INSTEAD.containsKey(id)) {
      assertThat(value(example)).isEqualTo(READ_INSTEAD.get(id));
    } else if (REFUSED_INSTEAD.containsKey(id) || example.has("error")) {
      assertThatThrownBy(() -> value(example))
          .isInstanceOf(InputException.class)
          .hasMessageStartingWith("test.conf, line ")
          .hasMessageContaining(REFUSED_INSTEAD.getOrDefault(id, ": "));
    } else {
      assertThat(value(example)).isEqualTo(example.get("value").textValue());
    }
  }

  private static String value(JsonNode example) throws InputException {
    String text = Decoder.decode(example.get("config").asText().getBytes(UTF_8), "test.conf");
    return new Setups().configuration(text).value(example.get("name").asText()).orElse(null);
  }
}
