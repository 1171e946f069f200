package allot.core.machine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.classad.ClassAd;
import allot.core.InputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CronOutputTest {
  private final List<String> complaints = new ArrayList<>();

  private static CronJob job(String knobs) throws InputException {
    return Setups.of("use FEATURE : StartdCronPeriodic(j, 5m, /probe)\n" + knobs)
        .settings()
        .cronJobs()
        .get(0);
  }

  private CronAds printed(String knobs, String... lines) throws InputException {
    CronOutput output = new CronOutput(job(knobs), complaints::add);
    List<CronAds.Report> reports = new ArrayList<>();
    for (String line : lines) {
      output.accept(line).ifPresent(reports::add);
    }
    output.finish().ifPresent(reports::add);
    return new CronAds(reports);
  }

  private static ClassAd slot(String name, long id, long type) {
    return ClassAd.builder()
        .put("Name", name + "@host")
        .put("SlotID", id)
        .put("SlotTypeID", type)
        .build();
  }

  @Test
  void aJobsKnobsAreRead() throws InputException {
    CronJob job =
        job(
            "STARTD_CRON_j_ARGS = \"-n 'a b'\"\nSTARTD_CRON_j_ENV = A=1; B=x=y\nSTARTD_CRON_j_MODE = waitforexit");
    assertThat(job.command()).containsExactly("/probe", "-n", "a b");
    assertThat(job.environment()).isEqualTo(Map.of("A", "1", "B", "x=y"));
    assertThat(job.periodSeconds()).isEqualTo(300);
    assertThat(job.timeoutSeconds()).isEmpty();
    assertThat(job("").timeoutSeconds()).hasValue(600);
  }

  @Test
  void aDashOrTheExitEndsAnAd() throws InputException {
    assertThat(printed("", "A = 1", "-one update:true", "B = 2", "- update:true", "").reports())
        .extracting(CronAds.Report::tag)
        .containsExactly("one", "");
    assertThat(
            printed("STARTD_CRON_j_PREFIX = Site", "A = 1\r")
                .attributesFor(slot("slot1", 1, 1), 0)
                .toLong())
        .isEqualTo("SiteA = 1\n");
  }

  @Test
  void badLinesAndTheAgentsOwnNamesAreSkipped() throws InputException {
    CronAds ads = printed("", "hello", "A = two words", "Memory = 1", "B = 2");
    assertThat(ads.attributesFor(slot("slot1", 1, 1), 0).names()).containsExactly("B");
    assertThat(complaints).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          STARTD_CRON_j_SLOTS = 10 | # none                            | slot10
                                   | SlotId = 1                        | slot1 slot1_2
                                   | SlotTypeId = 1                    | slot1 slot1_2
                                   | SlotName = "slot1"                | slot1 slot1_2
                                   | SlotName = "slot1_2"              | slot1_2
                                   | SlotId = 1;SlotMergeConstraint = SlotID > 1 | slot10
          """)
  void anAdChoosesItsSlots(String knob, String selectors, String chosen) throws InputException {
    CronAds ads = printed(knob == null ? "" : knob, (selectors + ";A = 1").split(";"));
    List<String> given = new ArrayList<>();
    for (ClassAd slot :
        List.of(slot("slot1", 1, 1), slot("slot1_2", 1, -1), slot("slot10", 10, 2))) {
      if (ads.attributesFor(slot, 0).names().equals(List.of("A"))) {
        given.add(slot.lookup("Name").toString().replaceAll("\"|@host", ""));
      }
    }
    assertThat(String.join(" ", given)).isEqualTo(chosen);
  }

  @Test
  void anAdHasALimit() throws InputException {
    String longest = "A = \"" + "x".repeat(65_536 - 7) + "\"";
    assertThat(printed("", longest, "-", longest).reports()).hasSize(2);
    assertThatThrownBy(() -> printed("", longest + " ")).hasMessageContaining("more than 65536");
  }
}
