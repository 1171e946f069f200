package allot.core.machine;

import static org.assertj.core.api.Assertions.assertThat;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Expr;
import allot.classad.Value;
import allot.core.InputException;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DefaultsTest {
  private static final String DEFAULTS = "use ALLOT : Defaults\n";

  private static long memory(Host host, String text) throws InputException {
    return new Setups().on(host).load(text).layout().totals().memoryMib();
  }

  @ParameterizedTest
  @CsvSource({"512, 64", "2048, 256", "16384, 768", "262144, 4608", "2097152, 16384"})
  void keepsMemoryBackForTheSystem(long installed, long kept) throws InputException {
    assertThat(memory(Setups.host(4, installed), DEFAULTS)).isEqualTo(installed - kept);
  }

  @Test
  void keepsNothingBackOfWhatWasStatedOrGranted() throws InputException {
    Host host = Setups.host(4, 8192);
    assertThat(memory(host, DEFAULTS + "MEMORY = 4G")).isEqualTo(4096);
    assertThat(memory(host, "")).isEqualTo(8192);
    Host granted =
        new Host(
            "n",
            "X86_64",
            host.topology(),
            1024,
            0,
            List.of(new Host.Bound("Memory", 1024, "MEMORY")));
    assertThat(memory(granted, DEFAULTS)).isEqualTo(1024);
  }

  @Test
  void yieldsToAKnobOnEitherSideOfIt() throws InputException {
    Host host = Setups.host(4, 8192);
    assertThat(memory(host, DEFAULTS + "RESERVED_MEMORY = 192")).isEqualTo(8000);
    assertThat(memory(host, "RESERVED_MEMORY = 192\n" + DEFAULTS)).isEqualTo(8000);
  }

  @Test
  void theDefaultGrowsWithTheJobsCpus() throws InputException {
    assertThat(granted(Setups.of(DEFAULTS), 3, 8, 16_000)).isEqualTo(3 * 1920);
    assertThat(granted(Setups.of(""), 3, 8, 16_000)).isEqualTo(128);
  }

  @Test
  void theDefaultFollowsASitesRounding() throws InputException {
    Setup setup =
        Setups.of(DEFAULTS + "MODIFY_REQUEST_EXPR_REQUESTMEMORY = quantize(RequestMemory, {1024})");
    assertThat(granted(setup, 1, 8, 16_000)).isEqualTo(1024);
  }

  @Property(seed = "1", tries = 200)
  void oneJobACpuFitsAndLittleIsWasted(
      @ForAll @IntRange(min = 1, max = 512) int cpus,
      @ForAll @IntRange(min = 512, max = 2_097_152) int memory)
      throws InputException {
    long share = memory / cpus;
    assertThat(granted(Setups.of(DEFAULTS), 1, cpus, memory))
        .isBetween(Math.max(1, share - 127), share);
  }

  /** The default request, after request rounding. */
  private static long granted(Setup setup, long cpus, long slotCpus, long slotMemory) {
    ClassAd slot =
        ClassAd.builder().put("TotalSlotCpus", slotCpus).put("TotalSlotMemory", slotMemory).build();
    Expr asked = setup.settings().defaultRequests().get("memory");
    ClassAd job = ClassAd.builder().put("RequestCpus", cpus).put("RequestMemory", asked).build();
    Expr rounding = setup.layout().slots().get(0).policy().modifyRequest().get("Memory");
    return ((Value.Int) Evaluator.evaluate(rounding, job, slot, 0)).value();
  }
}
