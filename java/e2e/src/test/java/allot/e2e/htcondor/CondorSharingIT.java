package allot.e2e.htcondor;

import static allot.e2e.htcondor.CondorPool.CondorJob.EVICTED;
import static allot.e2e.htcondor.CondorPool.CondorJob.FINISHED;
import static allot.e2e.htcondor.CondorPool.CondorJob.STARTED;
import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Sandbox;
import allot.e2e.htcondor.CondorPool.CondorJob;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The memory hog and the multicore story, on two machines and with HTCondor's own intervals. */
@Tag("htcondor")
class CondorSharingIT {
  private static final String NODE = "NUM_CPUS = 4\nMEMORY = 4096";

  /** Runs until there is a file end.CLUSTER.PROC. */
  private static final String UNTIL_TOLD = "until [ -e \"end.$1\" ]; do sleep 0.5; done";

  private static final String ITS_NUMBER = "arguments = $(Cluster).$(Process)";

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  private CondorPool twoMachines(String... forAllot) {
    CondorPool pool = new CondorPool(sandbox).withDefaultIntervals();
    for (int i = 0; i < 2; i++) {
      Agent agent = sandbox.agent(NODE, String.join("\n", forAllot)).start();
      pool.machine(agent, NODE, "SHOULD_TRANSFER_FILES = no");
    }
    return pool.start();
  }

  @Test
  void aGroupsCapHoldsAcrossMachinesAndLeavesTheCoresToOthers() {
    try (CondorPool pool =
        twoMachines(
            "GROUP_NAMES = group_a, group_b, group_b.x", "GROUP_MEMORY_QUOTA_group_b = 2G")) {
      String hog = "request_memory = 1000";
      CondorJob parent =
          pool.submit(UNTIL_TOLD, ITS_NUMBER, hog, "accounting_group = group_b", "count = 3");
      CondorJob child =
          pool.submit(
              UNTIL_TOLD,
              ITS_NUMBER,
              hog,
              "accounting_group = GROUP_B.x",
              "concurrency_limits = allot_db");
      pool.shell(
              "echo queue | condor_submit executable=/bin/true accounting_group=group_b request_memory=3G -")
          .run()
          .exited(1)
          .said("the memory quota of group group_b, which is 2 GiB");
      assertThat(child.attribute("ConcurrencyLimits"))
          .isEqualTo("allot_db,allot_memory_group_b:1024");
      String[] disguised = {
        "hold = true", "+AccountingGroup = \"group_b.u\"", "+AcctGroup = \"a\""
      };
      assertThat(pool.submit("true", disguised).attribute("ConcurrencyLimits"))
          .isEqualTo("allot_memory_group_b:128");
      CondorJob factory =
          pool.submit("true", "hold = true", "accounting_group = group_b", "max_materialize = 1");
      Await.value(
          "a factory's job to be charged",
          () -> factory.attribute("ConcurrencyLimits"),
          "allot_memory_group_b:128"::equals);

      Await.until("two hogs", () -> parent.count(STARTED) + child.count(STARTED) >= 2);
      pool.submit(UNTIL_TOLD, ITS_NUMBER, "accounting_group = group_a", "count = 6")
          .await(STARTED, 6);
      assertThat(parent.count(STARTED) + child.count(STARTED)).isEqualTo(2);
      assertThat(pool.ask("condor_q -af LastRejMatchReason")).contains("allot_memory_group_b");

      endRunning(pool, "AcctGroup != \"group_a\"");
      Await.until("the next hog", () -> parent.count(STARTED) + child.count(STARTED) > 2);
    }
  }

  @Test
  void aWideJobDrainsOnlyTheCpusThatItNeeds() {
    try (CondorPool pool = twoMachines("HTCONDOR_DEMAND = true")) {
      CondorJob narrow = pool.submit(UNTIL_TOLD, ITS_NUMBER, "count = 40").await(STARTED, 8);
      pool.submit("true", "request_cpus = 5");
      pool.submit("true", "request_cpus = 2", "requirements = HasNothing");
      CondorJob removed = pool.submit("true", "request_cpus = 4");
      awaitDrainsFor(pool, removed);
      pool.ask("condor_rm " + removed.cluster());
      Await.value("the drain's end", () -> drains(pool), List::isEmpty);

      CondorJob wide = pool.submit(UNTIL_TOLD, ITS_NUMBER, "request_cpus = 3", "priority = 1");
      awaitDrainsFor(pool, wide);
      // Not by name, since the wide job's slot gets that of one which has gone.
      String claims = "condor_status -constraint DynamicSlot -af PublicClaimId";
      List<String> before =
          Await.value(
              "eight claims",
              () -> pool.ask(claims).lines().distinct().toList(),
              all -> all.size() == 8);
      for (int i = 0; i < 8; i++) {
        pool.ask("touch end." + narrow.cluster() + "." + i);
        narrow.await(FINISHED, i + 1);
        // A claim is released a moment after its job's end, and the next must see that.
        Await.value(
            "the claims to settle",
            () ->
                pool.ask(
                    "condor_status -constraint 'DynamicSlot && Activity != \"Busy\"' -af Name"),
            String::isEmpty);
        Await.pause(2000);
      }
      wide.await(STARTED);
      narrow.await(STARTED, 13);

      assertThat(narrow.count(EVICTED)).isZero();
      assertThat(pool.ask(claims).lines().filter(before::contains)).as("claims kept").hasSize(5);
      Await.value("the drain's end", () -> drains(pool), List::isEmpty);
    }
  }

  private static void endRunning(CondorPool pool, String constraint) {
    pool.ask(
        "touch $(condor_q -constraint 'JobStatus == 2 && %s' -af 'strcat(\"end.\", ClusterId, \".\", ProcId)')"
            .formatted(constraint));
  }

  /** Waits until one machine drains, and for that job alone. */
  private static void awaitDrainsFor(CondorPool pool, CondorJob job) {
    List<String> only = List.of(job.attribute("GlobalJobId"));
    Await.value("a drain", () -> drains(pool), only::equals);
  }

  private static List<String> drains(CondorPool pool) {
    return pool.ask("condor_status -constraint PartitionableSlot -af 'join(AllotDemandJobs)'")
        .lines()
        .filter(line -> line.startsWith("slot1: "))
        .map(line -> line.substring("slot1: ".length()))
        .toList();
  }
}
