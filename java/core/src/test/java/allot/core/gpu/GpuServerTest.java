package allot.core.gpu;

import static allot.core.job.Origin.ANYWHERE;
import static org.assertj.core.api.Assertions.assertThat;

import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.Place;
import allot.core.config.Templates;
import allot.core.job.InteractiveJobs;
import allot.core.machine.Settings;
import allot.core.machine.Setup;
import allot.core.machine.Setups;
import allot.core.machine.reader.ConfigReview;
import allot.core.resource.Amounts;
import allot.core.schedule.Node;
import allot.core.slot.Claim;
import allot.core.slot.SlotAds;
import allot.core.slot.Weights;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** On 64 CPUs and 256 GiB, of which jobs get 60 CPUs and 231783 MiB. */
class GpuServerTest {
  private static final String TEMPLATE = "use ALLOT : GpuServer\n";
  private static final String SHIPPED = "use ALLOT : Defaults\n";
  private static final String KEPT = "kept for interactive jobs, and those with -t 1h or less";

  private static Node server(int cards, String... more) throws InputException {
    return Racks.node(Racks.cards(cards), SHIPPED + TEMPLATE + String.join("\n", more));
  }

  private static Setup load(int cards, String text) throws InputException {
    return new Setups().with(Racks.cards(cards)).load(text);
  }

  @ParameterizedTest
  @CsvSource({
    "gpus=1, 7, 28928",
    "gpus=2, 15, 57856",
    "gpus=1.5, 15, 57856",
    "gpus=8, 60, 231680",
    "gpus=0.25, 1, 7168",
    "gpus=0, 1, 3840",
    "cpus=2, 2, 7680",
    "gpus=1 cpus=2, 2, 28928",
    "gpus=1 cpus=30, 30, 115200",
    "gpus=1 memory=1G, 7, 1024"
  })
  void aCardBringsItsPartUnlessTheJobSaysOtherwise(String request, long cpus, long mib)
      throws InputException {
    Amounts granted = server(8).start(request.split(" ")).share().amounts();

    assertThat(List.of(granted.cpus(), granted.memoryMib())).containsExactly(cpus, mib);
  }

  @Test
  void aPilotsCardsDivideWhatItHas() throws InputException {
    Node node = server(8);
    Claim pilot = node.start("gpus=2", "cpus=4", "memory=8G");

    for (int i = 0; i < 2; i++) {
      Amounts granted = node.start(Node.inside(pilot), "gpus=1").share().amounts();
      assertThat(List.of(granted.cpus(), granted.memoryMib())).containsExactly(2L, 4096L);
    }
  }

  @Test
  void threeQuarterCardsWeighLessThanOneWhole() throws InputException {
    Node node = server(8);

    assertThat(weight(node, "gpus=0.25", "cpus=8")).isEqualTo(250);
    assertThat(weight(node, "gpus=2", "cpus=1")).isEqualTo(2000);
    assertThat(weight(node, "cpus=8")).isEqualTo(80);
  }

  private static long weight(Node node, String... request) throws InputException {
    return Weights.of(
        SlotAds.claimed(node.allocations().machine(), node.start(request)).build(), 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"time=1h", "append=+InteractiveJob=true", "append=+Preemptible=true"})
  void longJobsLeaveOneCardWithItsCpusAndMemory(String entitled) throws InputException {
    Node node = server(8);
    List<Claim> running = new ArrayList<>();
    for (int i = 0; i < 7; i++) {
      running.add(node.start("gpus=1", "time=1d"));
    }
    assertThat(node.waits(ANYWHERE, "gpus=1", "time=61m")).contains(KEPT);
    assertThat(node.waits(ANYWHERE, "gpus=0.1", "memory=1", "time=1d")).contains(KEPT);
    assertThat(node.waits(ANYWHERE, "cpus=5", "memory=1", "time=1d")).contains(KEPT);
    assertThat(node.waits(ANYWHERE, "gpus=1", "time=9h", "append=+InteractiveJob=true"))
        .contains(KEPT);

    node.start("gpus=1", "time=8h", entitled);
    assertThat(node.waits(ANYWHERE, "gpus=1", "time=1d")).doesNotContain(KEPT);
    node.end(running.get(0));
    node.start("gpus=1", "time=1d");
  }

  @Test
  void longSharesFillTheCardsThatTheyHaveAndLeaveAWholeOne() throws InputException {
    Node node = server(2);
    String card = Racks.held(node.start("gpus=0.6", "time=1d"));

    assertThat(node.waits(ANYWHERE, "gpus=0.6", "cpus=1", "memory=1G", "time=1d")).contains(KEPT);
    assertThat(Racks.held(node.start("gpus=0.4", "time=1d"))).isEqualTo(card);
  }

  @ParameterizedTest
  @CsvSource({"8, gpus=8", "2, gpus=2", "1, gpus=1", "8, cpus=60", "0, cpus=60"})
  void aLongJobThatNeedsWhatIsKeptGetsIt(int cards, String request) throws InputException {
    assertThat(server(cards).start(request, "time=2d").share().amounts().cpus()).isEqualTo(60);
  }

  @ParameterizedTest
  @CsvSource({
    "/bin/bash, 28800",
    "zsh -l, 28800",
    "allot-sshd, 28800",
    "bash train.sh, 172800",
    "./publish, 172800"
  })
  void aShellHasTheShorterTimeLimit(String command, long seconds) throws InputException {
    Settings settings = load(8, TEMPLATE).settings();
    ClassAd job = InteractiveJobs.marked(ClassAd.EMPTY, List.of(command.split(" ")));

    assertThat(settings.shortJobs().defaultMaxRuntime(job, settings.defaultMaxRuntimeSeconds()))
        .hasValue(seconds);
  }

  @Test
  void aKnobOnEitherSideOfItWins() throws InputException {
    String own = "LOGIN_CPUS = 0\nJOB_DEFAULT_REQUESTMEMORY = 1G\n";
    for (String text : List.of(SHIPPED + own + TEMPLATE, TEMPLATE + SHIPPED + own)) {
      Amounts granted = Racks.node(Racks.cards(8), text).start("gpus=1").share().amounts();
      assertThat(List.of(granted.cpus(), granted.memoryMib())).containsExactly(8L, 1024L);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 8})
  void itsPrintedTextMeansTheSameAndNothingInItIsIgnored(int cards) throws InputException {
    Setup used = load(cards, SHIPPED + TEMPLATE);
    Setup pasted = load(cards, Templates.text("allot", "gpuserver", Place.of("test")));

    assertThat(pasted.layout()).isEqualTo(used.layout());
    assertThat(pasted.settings().defaultRequests()).isEqualTo(used.settings().defaultRequests());
    assertThat(pasted.settings().deviceFence()).isTrue();
    assertThat(ConfigReview.of(pasted)).isEqualTo(new ConfigReview(List.of(), List.of()));
  }
}
