package allot.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Value;
import allot.core.InputException;
import allot.core.job.Origin;
import allot.core.machine.Corpus;
import allot.core.slot.Offer;
import allot.core.slot.SlotAds;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The claims of slots.jsonl, granted in order and never released. */
class ClaimConformanceTest {
  static Stream<Named<JsonNode>> cases() throws IOException {
    return Corpus.cases("slots.jsonl").filter(named -> named.getPayload().has("claims"));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void grantsWhatHtcondorGrants(JsonNode recorded) throws InputException {
    JsonNode expected = withAllotsDifferences(recorded.deepCopy());
    Node node = new Node(expected.get("config").asText());
    for (JsonNode claim : expected.get("claims")) {
      Decision decision = submit(node, claim.get("submit").asText());
      assertThat(decision instanceof Decision.Start)
          .as("%s: %s", claim, decision)
          .isEqualTo(claim.get("granted").asBoolean());
      if (decision instanceof Decision.Start start) {
        ObjectNode attributes = ((ObjectNode) claim).without(List.of("submit", "granted"));
        assertHas(SlotAds.claimed(node.allocations().machine(), start.claim()).build(), attributes);
      }
    }
    List<Offer> partitionable =
        node.allocations().offersTo(Origin.ANYWHERE).stream()
            .filter(offer -> offer.kind() == Offer.Kind.PARTITIONABLE)
            .toList();
    assertThat(partitionable).hasSize(expected.get("remaining").size());
    for (int i = 0; i < partitionable.size(); i++) {
      ObjectNode left = (ObjectNode) expected.get("remaining").get(i);
      assertThat(partitionable.get(i).name()).isEqualTo(left.remove("Name").asText());
      assertHas(SlotAds.offered(node.allocations().machine(), partitionable.get(i)).build(), left);
    }
  }

  private static Decision submit(Node node, String text) {
    try {
      return node.submit(node.jobOfFile(text));
    } catch (InputException e) {
      return new Decision.Refuse(e.getMessage());
    }
  }

  /** Each of these is listed in docs/reference/scheduling.md. */
  private static JsonNode withAllotsDifferences(JsonNode recorded) {
    JsonNode claims = recorded.get("claims");
    ObjectNode left = (ObjectNode) recorded.get("remaining").get(0);
    switch (recorded.get("id").asText()) {
      case "story-request-gpu-singular" -> {
        ((ObjectNode) claims.get(0)).put("GPU", 1);
        left.put("GPU", 1);
      }
      case "story-start-without-parentheses" -> {
        ((ObjectNode) claims.get(1)).put("granted", true).put("Cpus", 8).put("Memory", 128);
        left.put("Cpus", 24).put("Memory", 63_872);
      }
      case "claim-disk" -> {
        // With no disk allocated to the third job, the fourth fits.
        ((ObjectNode) claims.get(2)).put("Disk", 0);
        ((ObjectNode) claims.get(3)).put("granted", true).put("Disk", 2_097_152);
        left.put("Cpus", 0).put("Memory", 3584).put("Disk", 899_776);
      }
      default -> {}
    }
    return recorded;
  }

  private static void assertHas(ClassAd slot, ObjectNode attributes) {
    attributes
        .properties()
        .forEach(
            entry -> {
              JsonNode value = entry.getValue();
              assertThat(Evaluator.attribute(entry.getKey(), slot, ClassAd.EMPTY, Node.NOW))
                  .as(entry.getKey())
                  .isEqualTo(
                      value.isTextual() ? Value.of(value.asText()) : Value.of(value.asLong()));
            });
  }
}
