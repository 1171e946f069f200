package allot.core.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import allot.core.InputException;
import allot.core.Text;
import allot.core.machine.Corpus;
import allot.core.machine.Setup;
import allot.core.machine.Setups;
import allot.core.machine.SlotSpec;
import allot.core.machine.reader.ConfigReview;
import allot.core.resource.Amounts;
import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** Replays the seeds; with JAZZER_FUZZ=1 in the environment, it fuzzes. */
class ConfigFuzzTest {
  private static final String FEATURES =
      """
      use ALLOT : Defaults
      use POLICY : Desktop_Idle(9, 17, 1, 5), Hold_If_Memory_Exceeded
      use FEATURE : StartdCronPeriodic(a, 5m, /x, "b 'c d'")
      STARTD_CRON_a_ENV = A=1;B=2
      MACHINE_RESOURCE_INVENTORY_GPUs = /gpus
      ENVIRONMENT_FOR_AssignedGPUs = A B=/(g)\\d/\\1/
      SLOT_TYPE_1 = cpus=1/3, disk=1G, GPUs=1:Capability > 7
      NUM_SLOTS_TYPE_1 = 1
      START = $START && $REAL(2.5,%8.3e) > $INT(3,%x) # why
      include ifexist command : /gpus
      """;

  static Stream<byte[]> seeds() throws IOException {
    Stream<String> corpus =
        Stream.concat(Corpus.cases("config.jsonl"), Corpus.cases("slots.jsonl"))
            .filter(each -> each.getName().hashCode() % 4 == 0) // a sample keeps the replay short
            .map(each -> each.getPayload().get("config").asText());
    return Stream.concat(Stream.of(FEATURES), corpus).map(text -> text.getBytes(UTF_8));
  }

  /**
   * Any bytes give slots that fit the machine, or a refusal; and every message is one safe line.
   */
  @MethodSource("seeds")
  @FuzzTest(maxDuration = "60s")
  void anyFile(byte[] bytes) {
    try {
      Setup setup =
          new Setups()
              .command("/gpus", "DetectedGPUs = \"g0, g1\"\ng1 = [Capability = 8]", 0)
              .load(Decoder.decode(bytes, "test.conf"));
      Amounts given =
          setup.layout().slots().stream()
              .map(SlotSpec::amounts)
              .reduce(Amounts.NONE, Amounts::plus);
      assertThat(setup.layout().totals().covers(given)).isTrue();
      assertThat(setup.layout().slots()).isNotEmpty().allMatch(slot -> slot.amounts().cpus() > 0);
      ConfigReview.of(setup).warnings().forEach(ConfigFuzzTest::isOneSafeLine);
      setup.configuration().value("X");
    } catch (InputException refusal) {
      isOneSafeLine(refusal.getMessage());
    }
  }

  private static void isOneSafeLine(String message) {
    assertThat(message).isEqualTo(Text.printable(message));
  }
}
