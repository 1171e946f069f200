package allot.linux.enforce;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OomScoreTest {
  private static final long MACHINE_MIB = 64_000;

  @ParameterizedTest
  @ValueSource(longs = {1, 640, 32_000, 63_000})
  void aFullGrantScoresBelowAnyOutsiderAndAPayloadAboveItsPilot(long grantMib) {
    int covering = OomScore.covering(grantMib, MACHINE_MIB);
    double size = 1000.0 * grantMib / MACHINE_MIB;
    int pilot = OomScore.wanted(0, 200, OomScore.covering(MACHINE_MIB, MACHINE_MIB), true);
    int payload = OomScore.wanted(1, pilot, covering, true);

    assertThat(size + OomScore.wanted(0, 0, covering, true)).isNegative();
    assertThat(size + OomScore.wanted(0, 0, covering, false)).isNegative();
    assertThat(size + payload).isNegative();
    assertThat(payload).isGreaterThan(pilot);
    assertThat(pilot).isGreaterThan(-999);
  }

  @Test
  void aWatchedJobIsProtectedOnlyUpToItsGrant() {
    assertThat(OomScore.wanted(0, -1000, OomScore.covering(6400, MACHINE_MIB), false))
        .isEqualTo(-101);
  }

  @Test
  void withoutProtectionTheScoreRisesWithEveryLevel() {
    assertThat(OomScore.wanted(0, -1000, 0, true)).isZero();
    assertThat(OomScore.wanted(0, 200, 0, true)).isEqualTo(200);
    assertThat(OomScore.wanted(1, 900, 0, true)).isEqualTo(901);
    assertThat(OomScore.wanted(1000, 1000, 0, true)).isEqualTo(1000);
    for (int depth = 1; depth <= 32; depth++) {
      assertThat(OomScore.wanted(depth, 0, 0, true))
          .isGreaterThan(OomScore.wanted(depth - 1, 0, 0, true));
    }
  }
}
