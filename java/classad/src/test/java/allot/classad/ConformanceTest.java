package allot.classad;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Results recorded from HTCondor. */
class ConformanceTest {
  /** What allot gives instead, for the quirks that docs/reference/classads.md lists. */
  private static final Map<String, String> INSTEAD =
      Map.of(
          "literal-016", "parse-error",
          "convert-079", "integer 9007199254740993",
          "math-007", "integer -8",
          "quantize-005", "integer -4",
          "quantize-007", "integer 6",
          "member-034", "boolean true",
          "regexp-005", "boolean true",
          "context-003", "integer 1",
          "context-015", "list { \"GPU-0\",\"GPU-1\",\"GPU-2\" }");

  @TestFactory
  Stream<DynamicTest> corpus() throws IOException {
    List<JsonNode> cases = read("classad.jsonl");
    assertThat(cases).hasSize(987);
    return cases.stream().map(one -> dynamicTest(one.get("id").asText(), () -> check(one)));
  }

  @TestFactory
  Stream<DynamicTest> whatTheCorpusLacks() throws IOException {
    return read("more.jsonl").stream()
        .map(one -> dynamicTest(one.get("expr").asText(), () -> check(one)));
  }

  private static void check(JsonNode one) throws SyntaxException {
    String expr = one.get("expr").asText();
    ClassAd my = Outcome.ad(one.path("my").asText());
    ClassAd target = Outcome.ad(one.path("target").asText());
    Outcome ours = Outcome.of(expr, Syntax.OLD, my, target);
    String instead = INSTEAD.get(one.path("id").asText());
    if (instead != null) {
      assertThat(one.has("quirk")).as("only a quirk may be excepted").isTrue();
      assertThat(ours).as(expr).hasToString(instead).isNotEqualTo(recorded(one));
      return;
    }
    assertThat(ours).as(expr).isEqualTo(recorded(one));
    if (one.has("id")) {
      JsonNode inNewSyntax = one.has("new_syntax") ? one.get("new_syntax") : one;
      assertThat(Outcome.of(expr, Syntax.NEW, my, target))
          .as(expr)
          .isEqualTo(recorded(inNewSyntax));
    }
    if (one.has("aborted")) {
      assertThat(Evaluator.limitHit(Expr.parse(expr), my, target, 0)).isPresent();
    }
  }

  private static Outcome recorded(JsonNode result) {
    return new Outcome(result.get("type").asText(), result.get("value").asText());
  }

  private static List<JsonNode> read(String name) throws IOException {
    ObjectMapper json = new ObjectMapper();
    List<JsonNode> cases = new ArrayList<>();
    try (InputStream in = ConformanceTest.class.getResourceAsStream("/conformance/" + name)) {
      for (String line : new String(in.readAllBytes(), UTF_8).split("\n")) {
        cases.add(json.readTree(line));
      }
    }
    return cases;
  }
}
