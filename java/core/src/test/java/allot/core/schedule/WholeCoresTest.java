package allot.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.explain.Explanation;
import allot.core.job.JobAds;
import allot.core.job.Origin;
import allot.core.machine.CronAds;
import allot.core.machine.Host;
import allot.core.machine.Setup;
import allot.core.machine.Setups;
import allot.core.resource.Share;
import allot.core.slot.Claim;
import allot.core.slot.Machine;
import allot.core.topology.Topology;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WholeCoresTest {
  private static final String WHOLE = "whole-cores=yes";

  /** Four cores of two threads, side by side. */
  private static Node node(String... configuration) throws InputException {
    Topology topology =
        new Topology(
            IntStream.range(0, 8).mapToObj(id -> new Topology.Cpu(id, id / 2, 0, 0, 0)).toList());
    Host host = new Host("node", "X86_64", topology, 8192, 0, List.of());
    Setup setup = new Setups().on(host).load(String.join("\n", configuration) + "\n");
    return new Node("")
        .on(
            Machine.of(
                host, setup.layout(), setup.settings(), ClassAd.EMPTY, CronAds.NONE, Node.NOW));
  }

  @Test
  void theJobHasAllThreadsOfItsCoresAndTheirShareOfMemory() throws InputException {
    Node node = node("use ALLOT : Defaults", "MEMORY = 8192");
    node.start("cpus=1");

    Claim claim = node.start("cpus=2", WHOLE);

    assertThat(claim.share().cpus()).hasToString("2-5");
    assertThat(claim.share().amounts().cpus()).isEqualTo(4);
    assertThat(claim.share().amounts().memoryMib()).isEqualTo(4096);
    assertThat(node.start(WHOLE).share().cpus()).hasToString("6-7");
  }

  @Test
  void freeThreadsOfBusyCoresDoNotCount() throws InputException {
    Node node = node("");
    List<Claim> singles = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      singles.add(node.start("cpus=1"));
    }
    Claim wanted = node("").start(WHOLE);
    List.of(0, 2, 4).forEach(index -> node.end(singles.get(index)));

    assertThat(node.waits(Origin.ANYWHERE, WHOLE)).contains("2 CPUs as 1 whole core", "0 free");
    Share free = node.allocations().offersTo(Origin.ANYWHERE).get(0).free();
    assertThat(Slack.of(wanted, free, List.of(), Set.of()).covers(singles.get(0).share()))
        .as("whether a small job may pass it")
        .isFalse();
    node.end(singles.get(3));
    assertThat(node.start(WHOLE).share().cpus()).hasToString("2-3");
  }

  @Test
  void aSubSlotGetsOnlyCoresThatItsParentHasWhole() throws InputException {
    Node node = node("");
    Origin inside = Node.inside(node.start("cpus=3", "memory=1G"));

    assertThat(node.refuses(inside, "cpus=2", WHOLE)).endsWith("ask for at most -c 1");
    assertThat(node.start(inside, WHOLE).share().cpus()).hasToString("0-1");
  }

  @Test
  void policyAndQuotasCountThreads() throws InputException {
    assertThat(node("START = TARGET.RequestCpus <= 3").waits(Origin.ANYWHERE, "cpus=2", WHOLE))
        .contains("RequestCpus = 4");
    assertThat(node("USER_CPUS_QUOTA = 3").refuses(Origin.ANYWHERE, "cpus=2", WHOLE))
        .contains("needs 4 under the CPU quota");
  }

  @Test
  void explainSpeaksOfCores() throws InputException {
    Node node = node("");
    SchedulerState state = SchedulerState.of(node.allocations());

    assertThat(Explanation.of(state, node.job(Origin.ANYWHERE, WHOLE), "It", Node.NOW).lines())
        .anyMatch(line -> line.contains("2 CPUs as 1 whole core [0-1]"));
    assertThat(
            Explanation.of(state, node.job(Origin.ANYWHERE, "cpus=5", WHOLE), "It", Node.NOW)
                .lines())
        .anyMatch(line -> line.endsWith("ask for 8 CPUs (-c 4)"));
  }

  @Test
  void aSubmitFileAsksWithAnAttribute() throws InputException {
    Node node = node("");
    Decision decision = node.submit(node.jobOfFile("request_cpus = 3\n+WholeCores = true\nqueue"));

    assertThat(((Decision.Start) decision).claim().share().cpus()).hasToString("0-5");
    assertThatThrownBy(
            () ->
                JobAds.withLimits(
                    node.jobOfFile("+WholeCores = \"yes\"\nqueue").ad(),
                    OptionalLong.empty(),
                    true,
                    Node.NOW))
        .hasMessageContaining("true or false");
  }
}
