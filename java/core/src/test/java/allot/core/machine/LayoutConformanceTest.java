package allot.core.machine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.core.InputException;
import allot.core.resource.Amounts;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LayoutConformanceTest {
  static Stream<Named<JsonNode>> cases() throws IOException {
    return Corpus.cases("slots.jsonl");
  }

  @ParameterizedTest
  @MethodSource("cases")
  void givesHtcondorsSlots(JsonNode example) throws InputException {
    String config = example.get("config").asText();
    if (example.has("error")) {
      assertThatThrownBy(() -> Setups.of(config))
          .isInstanceOf(InputException.class)
          .hasMessageMatching("test.conf, line \\d+: .+; .+");
      return;
    }
    List<Map<String, String>> expected = new ArrayList<>();
    for (JsonNode slot : example.get("slots")) {
      Map<String, String> fields = new HashMap<>();
      slot.properties().forEach(field -> fields.put(field.getKey(), field.getValue().asText()));
      expected.add(fields);
    }
    boolean withDisk = expected.get(0).containsKey(Amounts.DISK);
    assertThat(Setups.of(config).layout().slots().stream().map(slot -> fields(slot, withDisk)))
        .isEqualTo(expected);
  }

  private static Map<String, String> fields(SlotSpec slot, boolean withDisk) {
    Map<String, String> fields = new HashMap<>();
    fields.put("Name", "slot" + slot.id());
    fields.put("SlotType", slot.partitionable() ? "Partitionable" : "Static");
    slot.amounts().names().forEach(name -> fields.put(name, "" + slot.amounts().get(name)));
    slot.ids().forEach((name, ids) -> fields.put("Assigned" + name, String.join(",", ids)));
    fields.values().removeIf(String::isEmpty);
    if (!withDisk) {
      fields.remove(Amounts.DISK);
    }
    return fields;
  }
}
