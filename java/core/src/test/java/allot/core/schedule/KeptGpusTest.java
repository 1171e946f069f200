package allot.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.InputException;
import allot.core.job.Job;
import org.junit.jupiter.api.Test;

/** How the card that is kept for short jobs goes together with the queue. */
class KeptGpusTest {
  private static Simulation threeCards() throws InputException {
    return new Simulation("MACHINE_RESOURCE_GPUs = a, b, c", "SHORT_JOB_GPUS = 1");
  }

  @Test
  void aShortJobPassesLongOnesOfTheSameSize() throws InputException {
    Simulation node = threeCards();
    node.starts("ana", "gpus=2", "time=2d");
    Job first = node.starts("bo", "gpus=1", "time=1h");
    Job longer = node.waits("cy", "gpus=1", "time=2h");
    Job interactive = node.waits("cy", "gpus=1", "time=8h", "append=+InteractiveJob=true");

    node.end(first);

    assertThat(node.runs(longer)).isFalse();
    assertThat(node.runs(interactive)).isTrue();
  }

  @Test
  void aWideLongJobIsNotStarvedByNarrowOnes() throws InputException {
    Simulation node = threeCards();
    Job one = node.starts("ana", "gpus=1", "time=1d");
    Job other = node.starts("ana", "gpus=1", "time=2d");
    Job wide = node.waits("bo", "gpus=2", "time=2d");
    Job narrow = node.waits("ana", "gpus=1", "time=3d");

    node.end(one);
    assertThat(node.runs(narrow)).isFalse();
    node.end(other);

    assertThat(node.runs(wide)).isTrue();
    node.starts("cy", "gpus=1", "time=10m");
  }
}
