package allot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Command;
import allot.e2e.harness.Job;
import allot.e2e.harness.Result;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a job is told about its slot. */
class JobEnvironmentIT {
  private static final List<String> THREAD_COUNTS =
      List.of("CUBACORES", "JULIA_NUM_THREADS", "OMP_NUM_THREADS", "PYTHON_CPU_COUNT");

  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();
  private static Agent agent;

  @BeforeAll
  static void startAgent() {
    Path inventory =
        SANDBOX.script(
            "inventory", "echo 'DetectedCard = \"card3, card5\"'; echo 'CardMaker = \"acme\"'");
    agent =
        SANDBOX
            .agent(
                "NUM_CPUS = 8",
                "MEMORY = 8192",
                "MACHINE_RESOURCE_GPUs = GPU-aaaa, GPU-bbbb",
                "MACHINE_RESOURCE_Port = ttyS0, ttyS1, ttyS2",
                "MACHINE_RESOURCE_INVENTORY_Card = " + inventory,
                "ENVIRONMENT_FOR_AssignedCard = CARDS CARD_NUMBERS=/card//",
                "ENVIRONMENT_VALUE_FOR_UnAssignedCard = none")
            .start();
  }

  private static Command job(String options, String script) {
    return agent.job(options, script).as(User.ORDINARY);
  }

  private static Map<String, String> variables(Command printsThem) {
    Map<String, String> variables = new HashMap<>();
    for (String entry : printsThem.run().succeeded().out().split("\0")) {
      variables.put(entry.split("=", 2)[0], entry.split("=", 2)[1]);
    }
    return variables;
  }

  @Test
  void sizesAreBareIntegers() {
    Map<String, String> told = variables(job("-c 3 -m 1.5G -g 2", "env -0"));

    assertThat(told)
        .containsAllEntriesOf(Map.of("CORES", "3", "MEMORY", "1536", "GPUS", "2"))
        .containsEntry("CUDA_VISIBLE_DEVICES", "GPU-aaaa,GPU-bbbb");
    assertThat(THREAD_COUNTS).allSatisfy(name -> assertThat(told).containsEntry(name, "3"));
    assertThat(told.get("ALLOT_JOB")).matches("[1-9]\\d*");
    assertThat(told.get("ALLOT_SLOT")).startsWith("slot1_");
  }

  @Test
  void onlyASmallerThreadCountOfTheCallersIsKept() {
    Command job = job("-c 3", "env -0").env("OMP_NUM_THREADS", "2,1").env("CUBACORES", "64");

    assertThat(variables(job.env("JULIA_NUM_THREADS", "0")))
        .containsAllEntriesOf(
            Map.of("OMP_NUM_THREADS", "2,1", "CUBACORES", "3", "JULIA_NUM_THREADS", "3"));
  }

  @Test
  void noLibrarysOwnCountOrLimitIsSetAndNoneAboveTheSlotIsInherited() {
    String pilot = "OMP_THREAD_LIMIT=4 OPENBLAS_NUM_THREADS=4 GOMAXPROCS=2 NUMEXPR_MAX_THREADS=1";

    assertThat(variables(job("-c 4", pilot + " allot run -c 2 env -0")))
        .containsAllEntriesOf(Map.of("GOMAXPROCS", "2", "NUMEXPR_MAX_THREADS", "2"))
        .doesNotContainKeys("OMP_THREAD_LIMIT", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS");
  }

  @Test
  void whatAnEndedJobWasToldIsNotTakenForTheUsersChoice() {
    Map<String, String> saved = variables(job("-c 1 -d 1M", "CUBACORES=2 env -0"));
    agent.awaitIdle();
    Command later = job("-c 3", "env -0");
    saved.forEach(later::env);

    assertThat(variables(later))
        .containsAllEntriesOf(Map.of("OMP_NUM_THREADS", "3", "CUBACORES", "2"))
        .containsEntry("OMPI_MCA_orte_set_default_slots", "3")
        .doesNotContainKey("TMPDIR");
  }

  @Test
  void theCallersMpiParametersAreKept() {
    String slots = "OMPI_MCA_orte_set_default_slots";

    assertThat(variables(job("-c 3", "env -0").env(slots, "cores"))).containsEntry(slots, "cores");
  }

  @Test
  void theLimitOnResidentMemoryIsTheSlotsUnlessTheCallersIsSmaller() {
    String script =
        "ulimit -Hm; allot run -m 256M sh -c 'ulimit -Hm'; ulimit -m 1000;"
            + " allot run -m 256M sh -c 'ulimit -Hm'";

    assertThat(job("-m 512M", script).run().succeeded().lines())
        .containsExactly("524288", "262144", "1000");
  }

  @Test
  void wholeCoresCanBeAskedForAndExplained() {
    assertThat(variables(job("--whole-cores -c 2", "env -0")))
        .containsEntry("OMP_NUM_THREADS", "2");
    assertThat(agent.allot("explain", "--whole-cores", "-c", "2").run().succeeded().out())
        .contains("as 2 whole cores");
  }

  @Test
  void whatDoesNotApplyIsRemoved() {
    Command job =
        job("", "env -0")
            .env("CONDOR_REQUIREMENTS", "Memory >= 1")
            .env("CONDOR_SUBMIT_SPECS", "request_cpus = 1")
            .env("DISK", "5")
            .env("_CONDOR_SCRATCH_DIR", "/stale")
            .env("_CONDOR_AssignedPort", "ttyS2")
            .env("CUDA_VISIBLE_DEVICES", "0,1")
            .env("MINE", "kept");

    assertThat(variables(job))
        .doesNotContainKeys("CONDOR_REQUIREMENTS", "CONDOR_SUBMIT_SPECS", "_CONDOR_AssignedPort")
        .doesNotContainKeys("DISK", "_CONDOR_SCRATCH_DIR")
        .containsAllEntriesOf(Map.of("CUDA_VISIBLE_DEVICES", "", "GPUS", "0", "MINE", "kept"));
  }

  @Test
  void everythingIsRewrittenInASubSlot() {
    Map<String, String> told =
        variables(job("-c 4 -m 1G -g 1 -r Port=2", "allot run -c 2 -m 256M -r Port=1 env -0"));

    assertThat(told)
        .containsAllEntriesOf(Map.of("CORES", "2", "MEMORY", "256", "GPUS", "0"))
        .containsAllEntriesOf(Map.of("CUDA_VISIBLE_DEVICES", "", "_CONDOR_AssignedPort", "ttyS0"));
    assertThat(THREAD_COUNTS).allSatisfy(name -> assertThat(told).containsEntry(name, "2"));
  }

  @Test
  void eachIdOfANamedResourceHasOneHolder() {
    Job holder = agent.hold("-r", "Port=1");

    assertThat(agent.slot(holder.slot()).text("AssignedPort")).isEqualTo("ttyS0");
    assertThat(variables(job("-r port=2", "env -0")))
        .containsEntry("_CONDOR_AssignedPort", "ttyS1,ttyS2");
    job("--no-wait -r Port=3", "true").run().exited(75).said("Port");
    holder.release();
    assertThat(variables(job("-r Port=1", "env -0")))
        .containsEntry("_CONDOR_AssignedPort", "ttyS0");
  }

  @Test
  void anInventoryNamesTheIdsAndTheConfigurationNamesTheVariables() {
    assertThat(agent.slot("slot1").number("TotalCard")).isEqualTo(2);
    assertThat(agent.slot("slot1").text("CardMaker")).isEqualTo("acme");
    assertThat(variables(job("-r Card=2", "env -0")))
        .containsAllEntriesOf(Map.of("CARDS", "card3,card5", "CARD_NUMBERS", "3,5"));
    assertThat(variables(job("", "env -0").env("CARDS", "card3"))).containsEntry("CARDS", "none");
  }

  @Test
  void theAdsAndFeaturesAreFilesThatGoWithTheJob() {
    String script =
        """
        set -e
        grep -E '^(Cpus|Memory) ' "$_CONDOR_MACHINE_AD"
        grep -E '^(RequestCpus|Colour) ' "$_CONDOR_JOB_AD"
        for key in allocated_cpu max_rss_bytes wall_limit_secs; do
          echo "$key $(cat "$JOBFEATURES/$key")"
        done
        echo "total_cpu $(cat "$MACHINEFEATURES/total_cpu")"
        echo "$_CONDOR_MACHINE_AD" "$_CONDOR_JOB_AD" "$JOBFEATURES" >&2
        """;
    Result result = job("-q -c 2 -m 256M -t 1h -a +Colour=\"red\"", script).run().succeeded();

    assertThat(result.lines())
        .containsExactlyInAnyOrder(
            "Cpus = 2",
            "Memory = 256",
            "RequestCpus = 2",
            "Colour = \"red\"",
            "allocated_cpu 2",
            "max_rss_bytes 268435456",
            "wall_limit_secs 3600",
            "total_cpu 8");
    for (String file : result.err().strip().split(" ")) {
      Await.until("the removal of " + file, () -> Files.notExists(Path.of(file)));
    }
  }

  @Test
  void scratchIsPrivateAndItsRemovalFollowsNoLink() {
    Path precious = SANDBOX.file("precious", "kept");
    String script =
        """
        set -e; cd "$TMPDIR"; [ "$TMPDIR" = "$_CONDOR_SCRATCH_DIR" ]
        echo "$TMPDIR"; echo "$DISK"; stat -c '%a %u' .
        mkdir -p closed/deep; ln -s "$PRECIOUS" file; ln -s "${PRECIOUS%/*}" directory; chmod 0 closed
        """;
    List<String> lines =
        job("-d 10M", script).env("PRECIOUS", precious.toString()).run().succeeded().lines();

    assertThat(lines).endsWith("10", "700 " + User.ORDINARY.uid());
    assertThat(Path.of(lines.get(0))).doesNotExist();
    assertThat(precious).hasContent("kept");
  }
}
