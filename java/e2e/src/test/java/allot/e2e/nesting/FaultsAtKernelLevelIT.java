package allot.e2e.nesting;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A root agent with the v2 controllers, so that it is the kernel that kills. */
@Tag("kernel")
class FaultsAtKernelLevelIT extends SubSlotFaults {
  @Override
  Agent atThisLevel(Agent configured) {
    return configured;
  }

  /** A JVM takes a quarter of the limit that it sees, so the outer 1 GiB would give it 256 MiB. */
  @Test
  void aJvmSizesItsHeapToItsSlotAsAPilotAndThreeLevelsDown() {
    Shell pilot = outside.start("run -m 1G");
    Shell child = pilot.start("run -m 512M");
    Shell deepest = child.start("run -m 512M").start("run -m 512M");

    assertThat(JvmProbe.in(child, sandbox).heapMib()).isBetween(64L, 160L);
    assertThat(JvmProbe.in(deepest, sandbox).heapMib()).isBetween(64L, 160L);
  }
}
