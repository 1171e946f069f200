package allot.cli.view;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class StartdAdTest {
  private static final AdView AGENT = Ads.of("Strays={}; StuckSlots={}");

  private static AdView slot(String state, String rest) {
    return Ads.of("MachineResources=\"cpus memory\"; State=\"" + state + "\"; " + rest);
  }

  @Test
  void whatIsFreeIsThatOfTheRoomiestSlotThatTakesJobs() {
    List<AdView> slots =
        List.of(
            slot("Unclaimed", "Cpus=2; Memory=900"),
            slot("Unclaimed", "Cpus=4; Memory=100; Start=TARGET.RequestCpus > 1"),
            slot("Unclaimed", "Cpus=8; Memory=800; Start=false"),
            slot("Claimed", "Cpus=16; Memory=800; JobId=1"));

    assertThat(StartdAd.of(AGENT, slots).toLong().lines())
        .contains("AllotReady = true", "AllotFreeCpus = 4", "AllotFreeMemory = 100");
  }

  @Test
  void anAgentThatGrantsNothingIsNotReady() {
    AdView free = slot("Unclaimed", "Cpus=2; Memory=900");

    assertThat(StartdAd.of(Ads.of("Strays={\"slot1_1\"}"), List.of(free)).toLong().lines())
        .contains("AllotReady = false", "AllotFreeCpus = 0");
    assertThat(StartdAd.of(AGENT, List.of(slot("Unclaimed", "Cpus=2; Start=false"))).toLong())
        .contains("AllotReady = false", "START is false");
  }
}
