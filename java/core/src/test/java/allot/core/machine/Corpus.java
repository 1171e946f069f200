package allot.core.machine;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;

/** The cases in one of the conformance files. */
public final class Corpus {
  private Corpus() {}

  public static Stream<Named<JsonNode>> cases(String file) throws IOException {
    ObjectMapper json = new ObjectMapper();
    List<Named<JsonNode>> cases = new ArrayList<>();
    try (InputStream in = Corpus.class.getResourceAsStream("/conformance/" + file)) {
      for (String line : new String(in.readAllBytes(), UTF_8).split("\n")) {
        JsonNode node = json.readTree(line);
        cases.add(Named.of(node.get("id").asText(), node));
      }
    }
    return cases.stream();
  }
}
