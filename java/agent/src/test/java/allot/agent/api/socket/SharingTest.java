package allot.agent.api.socket;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SharingTest {
  private static final long SECOND = 1_000_000_000L;
  private static final long HEAP = 512 << 20;

  private static int allowedAt(RateLimiter pace, long now) {
    int allowed = 0;
    while (pace.take(now, 100) == 0) {
      allowed++;
    }
    return allowed;
  }

  private static int fill(WaitingJobLimit places, int uid, int most, long bytes) {
    int taken = 0;
    for (; places.whyFull(uid, most).isEmpty(); taken++) {
      places.take(uid, bytes);
    }
    return taken;
  }

  @Test
  void aQuietUserSavesUpOneSecondAndNoMore() {
    RateLimiter pace = new RateLimiter(0);
    assertThat(allowedAt(pace, 0)).isEqualTo(100);
    assertThat(pace.take(0, 100)).isEqualTo(SECOND / 100);
    assertThat(allowedAt(pace, SECOND / 10)).isEqualTo(10);
    assertThat(allowedAt(pace, 3600 * SECOND)).isEqualTo(100);
  }

  @Test
  void theKnobHoldsForEachUserAlone() {
    WaitingJobLimit places = new WaitingJobLimit(524_288, HEAP);
    assertThat(fill(places, 1, 10_000, 8000)).isEqualTo(10_000);
    assertThat(places.whyFull(1, 10_000).orElseThrow()).contains("MAX_WAITING_JOBS_PER_USER");
    assertThat(places.whyFull(2, 10_000)).isEmpty();
    places.giveBack(1, 8000);
    assertThat(places.whyFull(1, 10_000)).isEmpty();
  }

  @Test
  void oneUserLeavesDescriptorsForTheNext() {
    WaitingJobLimit places = new WaitingJobLimit(4000, HEAP);
    assertThat(fill(places, 1, 20_000, 1)).isEqualTo(800);
    assertThat(places.whyFull(1, 20_000).orElseThrow()).contains("open files");
    assertThat(fill(places, 2, 20_000, 1)).isEqualTo(160);
  }

  @Test
  void oneUserLeavesMemoryForTheNext() {
    WaitingJobLimit places = new WaitingJobLimit(524_288, 300 << 20);
    assertThat(fill(places, 1, 20_000, 1 << 20)).isEqualTo(80);
    assertThat(places.whyFull(1, 20_000).orElseThrow()).contains("memory");
    assertThat(fill(places, 2, 20_000, 1 << 20)).isEqualTo(16);
  }
}
