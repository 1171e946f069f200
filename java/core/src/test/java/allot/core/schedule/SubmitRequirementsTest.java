package allot.core.schedule;

import static allot.core.job.Origin.ANYWHERE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.core.InputException;
import allot.core.job.Origin;
import allot.core.machine.Setups;
import java.util.List;
import org.junit.jupiter.api.Test;

class SubmitRequirementsTest {
  private static final String RULES =
      """
      SUBMIT_REQUIREMENT_NAMES = Small, Half Timed
      SUBMIT_REQUIREMENT_Small = RequestMemory <= 1024
      SUBMIT_REQUIREMENT_Small_REASON = strcat(RequestMemory, " MiB is a lot")
      SUBMIT_REQUIREMENT_Small_IS_WARNING = true
      SUBMIT_REQUIREMENT_Half = TARGET.RequestCpus <= MY.TotalCpus / 2
      SUBMIT_REQUIREMENT_Half_REASON = "leave half to others"
      SUBMIT_REQUIREMENT_Timed = MaxRuntime <= 3600
      """;

  private static List<String> check(Node node, Origin origin, String... options)
      throws InputException {
    return SubmitRequirements.check(node.job(origin, options), node.allocations(), Node.NOW);
  }

  @Test
  void seesDefaultsAndWarnsWithoutRefusing() throws InputException {
    Node node = new Node(RULES);

    assertThat(check(node, ANYWHERE, "time=1h")).isEmpty();
    assertThat(check(node, ANYWHERE, "time=1h", "memory=2G"))
        .containsExactly(
            "warning: the job does not meet the submit requirement Small: 2048 MiB is a lot");
  }

  @Test
  void theFirstThatIsNotTrueRefuses() throws InputException {
    Node node = new Node(RULES);

    assertThatThrownBy(() -> check(node, ANYWHERE, "cpus=33", "memory=2G"))
        .hasMessageEndingWith("Half: leave half to others");
    assertThatThrownBy(() -> check(node, ANYWHERE))
        .hasMessageEndingWith("Timed: MaxRuntime <= 3600 is undefined (MaxRuntime is undefined)");
  }

  @Test
  void aRequestForWhateverIsFreeIsJudgedOnAnEmptyMachine() throws InputException {
    Node node = new Node(RULES);
    node.start("cpus=63");

    assertThatThrownBy(() -> check(node, ANYWHERE, "time=1h", "append=request_cpus = TARGET.Cpus"))
        .hasMessageContaining("Half");
  }

  @Test
  void aSubJobIsNotChecked() throws InputException {
    Node node = new Node(RULES);

    assertThat(check(node, Node.inside(node.start("cpus=2")), "memory=2G")).isEmpty();
  }

  @Test
  void aNameWithNoExpressionIsWarnedOf() throws InputException {
    assertThat(Setups.of(RULES).warnings()).isEmpty();
    assertThat(Setups.of("SUBMIT_REQUIREMENT_NAMES = Typo").warnings())
        .singleElement()
        .asString()
        .contains("set SUBMIT_REQUIREMENT_Typo");
  }
}
