package allot.linux.enforce;

import static allot.linux.enforce.Burst.GAP;
import static allot.linux.enforce.Burst.MILLI;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BurstTest {
  private final Burst burst = new Burst();

  private void move(long beganMillis, long endedMillis) {
    burst.noteMove(beganMillis * MILLI, endedMillis * MILLI);
  }

  @Test
  void launchesFarApartAreLeftAlone() {
    move(0, 15);
    assertThat(burst.isOn(15 * MILLI)).isFalse();
    move(200, 215);
    assertThat(burst.isOn(215 * MILLI)).isFalse();
  }

  @Test
  void afterIdlenessOneRequestBeginsTheWait() {
    move(0, 15);
    assertThat(burst.isCold(15 * MILLI + GAP - 1)).isFalse();
    assertThat(burst.isCold(200 * MILLI)).isTrue();
    burst.noteNudge(200 * MILLI);
    assertThat(burst.isCold(201 * MILLI)).isFalse();
  }

  @Test
  void aKernelWhoseMovesNeverWaitIsLeftAlone() {
    move(0, 1);
    move(20, 21);
    assertThat(burst.isOn(21 * MILLI)).isFalse();
    assertThat(burst.isCold(500 * MILLI)).isFalse();
  }

  @Test
  void anExpectedMoveIsNudgedForUntilItComesOrIsLate() {
    burst.noteMove(0, 15 * MILLI);
    burst.expectMove(500 * MILLI);
    assertThat(burst.isOn(540 * MILLI)).isTrue();
    assertThat(burst.isOn(500 * MILLI + GAP)).isFalse();

    burst.noteMove(540 * MILLI, 541 * MILLI);
    assertThat(burst.isOn(542 * MILLI)).isFalse();
  }

  @Test
  void aBurstIsNudgedWithinEachGracePeriodUntilItEnds() {
    move(0, 15);
    move(40, 55);
    assertThat(burst.nanosUntilNudge(55 * MILLI)).isEqualTo(5 * MILLI);
    burst.noteNudge(60 * MILLI);
    assertThat(burst.nanosUntilNudge(62 * MILLI)).isEqualTo(3 * MILLI);

    move(80, 80);
    assertThat(burst.isOn(80 * MILLI + GAP - 1)).isTrue();
    burst.noteNudge(80 * MILLI + GAP - 1);
    assertThat(burst.isOn(80 * MILLI + GAP)).isFalse();
  }
}
