package allot.core.submit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Value;
import allot.core.InputException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Every result recorded from {@code condor_submit -dry-run}, or what allot does instead. */
class SubmitConformanceTest {
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES, JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES)
          .build();

  /** In the corpus's own form, except that an error gives part of its message. */
  private static final Map<String, String> DIFFERENCES =
      Map.ofEntries(
          entry("cpus-011", "{attrs: {RequestCpus: 4}}"),
          entry("memory-035", "{attrs: {RequestMemory: 2048}}"),
          entry("memory-021", "{attrs: {RequestMemory: 512}}"),
          entry("memory-022", "{attrs: {RequestMemory: 2048}}"),
          entry("memory-023", "{attrs: {RequestMemory: 2048}}"),
          entry("memory-024", "{attrs: {RequestMemory: 1}}"),
          entry("memory-025", "{attrs: {RequestMemory: 1073741824}}"),
          entry("disk-008", "{attrs: {RequestDisk: 1048576}}"),
          entry(
              "gpus-016",
              "{attrs: {RequestGPUs: 1, GPUsMinMemory: 8192,"
                  + " RequireGPUs: {expr: 'GlobalMemoryMb >= GPUsMinMemory'}}}"),
          entry("memory-003", "{error: 'is negative'}"),
          entry("memory-018", "{attrs: {RequestMemory: 1025}}"),
          entry("memory-029", "{error: 'no comma'}"),
          entry(
              "gpus-019",
              "{attrs: {RequestGPUs: 1, GPUsMinCapability: 7.0,"
                  + " RequireGPUs: {expr: 'Capability < 9 && Capability >= GPUsMinCapability'}}}"),
          entry(
              "group-006",
              "{attrs: {AcctGroup: 'group_cms', AcctGroupUser: 'ana',"
                  + " AccountingGroup: 'group_cms.ana'}}"));

  static List<JsonNode> cases() throws IOException {
    try (InputStream in =
        SubmitConformanceTest.class.getResourceAsStream("/conformance/submit.jsonl")) {
      return JSON.readerFor(JsonNode.class).<JsonNode>readValues(in).readAll();
    }
  }

  @TestFactory
  Stream<DynamicTest> everyCase() throws IOException {
    return cases().stream().map(each -> dynamicTest(each.get("id").asText(), () -> check(each)));
  }

  @Test
  void eachDifferenceIsAQuirkOrARefusalAndIsListedOnce() throws IOException {
    String manual =
        Files.readString(Path.of(System.getProperty("allot.root"), "docs/reference/requests.md"));
    List<JsonNode> different =
        cases().stream().filter(each -> DIFFERENCES.containsKey(each.get("id").asText())).toList();
    assertThat(different).hasSameSizeAs(DIFFERENCES.keySet());
    for (JsonNode each : different) {
      assertThat(each.has("quirk") || each.has("error")).as("%s", each).isTrue();
      assertThat(manual).containsOnlyOnce(each.get("id").asText());
    }
  }

  private static void check(JsonNode recorded) throws Exception {
    String difference = DIFFERENCES.get(recorded.get("id").asText());
    JsonNode expected = difference == null ? recorded : JSON.readTree(difference);
    SourceFile file = new SourceFile("job.sub", recorded.get("submit").asText().getBytes(UTF_8));
    if (expected.has("error")) {
      assertThatThrownBy(() -> RequestReader.readFile(file, new EmptyEnvironment()))
          .isInstanceOf(InputException.class)
          .hasMessageStartingWith("job.sub, line ")
          .hasMessageContaining(difference == null ? ": " : expected.get("error").asText());
      return;
    }
    Request request = RequestReader.readFile(file, new EmptyEnvironment());
    JsonNode attributes = expected.get("attrs");
    assertThat(lowerCase(request.ad().names().stream()))
        .isEqualTo(lowerCase(attributes.propertyStream().map(Map.Entry::getKey)));
    attributes.forEachEntry((name, value) -> checkAttribute(request.ad(), name, value));
    assertThat(request.warnings()).hasSize(expected.has("warning") ? 1 : 0);
  }

  private static List<String> lowerCase(Stream<String> names) {
    return names.map(name -> name.toLowerCase(Locale.ROOT)).sorted().toList();
  }

  private static void checkAttribute(ClassAd ad, String name, JsonNode expected) {
    if (expected.isObject()) {
      assertThat(ad.lookup(name)).hasToString(expected.get("expr").asText());
      return;
    }
    Value value =
        switch (expected.getNodeType()) {
          case NUMBER ->
              expected.isIntegralNumber()
                  ? Value.of(expected.asLong())
                  : Value.of(expected.asDouble());
          case BOOLEAN -> Value.of(expected.asBoolean());
          case STRING -> Value.of(expected.asText());
          default -> Value.UNDEFINED;
        };
    assertThat(Evaluator.attribute(name, ad, ClassAd.EMPTY, 0)).isEqualTo(value);
  }
}
