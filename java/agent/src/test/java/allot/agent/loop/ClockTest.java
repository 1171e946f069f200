package allot.agent.loop;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ClockTest {
  private long date = 1_800_000_000_000L;
  private long boot = 5000;
  private final Clock clock = new Clock(() -> date, () -> boot);

  @Test
  void theDateFollowsAJumpOnlyOnceThatHasBeenReported() {
    date += 86_400_000 + 3000;
    boot += 3000;

    assertThat(clock.now()).isEqualTo(1_800_000_003);
    assertThat(clock.resynchronize()).isEqualTo(86_400);
    assertThat(clock.now()).isEqualTo(1_800_086_403);
    assertThat(clock.resynchronize()).isZero();
  }

  @Test
  void neitherASuspensionNorASmallCorrectionIsAJump() {
    date += 3_600_000 + 2000;
    boot += 3_600_000;

    assertThat(clock.now()).isEqualTo(1_800_003_602);
    assertThat(clock.resynchronize()).isZero();
  }
}
