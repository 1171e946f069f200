package allot.core.explain;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.InputException;
import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.schedule.Node;
import allot.core.schedule.SchedulerState;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExplanationTest {
  private static final String SMALL = "NUM_CPUS = 16\nMEMORY = 8192\nDISK = 1048576";

  private static String explain(Node node, String... options) throws InputException {
    return explain(node, node.job(Origin.ANYWHERE, options));
  }

  private static String explain(Node node, Job job) {
    return String.join(
        "\n", Explanation.of(SchedulerState.of(node.allocations()), job, "It", Node.NOW).lines());
  }

  @Test
  void showsEachResourceEachClauseAndTheCure() throws InputException {
    Node node =
        new Node(
            SMALL,
            "least = 8",
            "STARTD_ATTRS = least",
            "START = Owner != \"bo\" && TARGET.RequestCpus >= least");
    assertThat(explain(node, "cpus=4", "requirements=Memory >= 1024"))
        .isEqualTo(
            """
            It has to wait: START of slot1 does not admit it: TARGET.RequestCpus >= least is false \
            (TARGET.RequestCpus = 4, least = 8).

            slot1 (partitionable)
              Resource            Asked         Free        Total
              Cpus                    4           16           16
              Memory              1 GiB        8 GiB        8 GiB
              Disk                0 MiB        1 GiB        1 GiB
              START
                true       Owner != "bo"
                             Owner = "ana"
                false      TARGET.RequestCpus >= least
                             TARGET.RequestCpus = 4
                             least = 8
              Requirements, tested on the slot that the job gets
                true       Memory >= 1024
                             Memory = 1024

            The smallest change that lets it start now: ask for 8 CPUs (-c 8)""");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "true; cpus=17; start now: ask for 16 CPUs (-c 16)",
        "true; memory=9G; start now: ask for 8 GiB of memory (-m 8G)",
        "RequestCpus > 4; cpus=2; start now: ask for 5 CPUs (-c 5)",
        "RequestMemory <= 1024; memory=2G; start now: ask for 1 GiB of memory (-m 1G)",
        "TARGET.Project == \"sky\"; cpus=1; start now: -a '+Project = \"sky\"'",
        "TARGET.MaxRuntime <= 600; time=1h; start now: -t 600",
        "RequestCpus >= 2 && TARGET.Short; cpus=1; ask for 2 CPUs (-c 2), and -a '+Short = true'",
        "true; requirements=Cpus > 0 && Arch == \"ARM\"; drop `Arch == \"ARM\"` from its",
        "Owner == \"bo\"; cpus=1; No change to the request was found",
        "false; cpus=1; No change to the request was found",
      })
  void findsTheSmallestChange(String start, String option, String advice) throws InputException {
    String text = explain(new Node(SMALL, "START = " + start), option);
    assertThat(text.substring(text.lastIndexOf('\n'))).contains(advice);
  }

  @Test
  void saysWhenTimeLimitsWillMakeRoom() throws InputException {
    Node node = new Node(SMALL);
    node.start("cpus=8", "time=2h");
    Job sooner = node.start("cpus=8", "time=10m").job();
    assertThat(explain(node, "cpus=8"))
        .contains("start within 10m", "too little free", "once jobs have ended");
    assertThat(explain(node, "cpus=9")).contains("start within 2h");
    assertThat(explain(node, sooner)).contains("in slot1_2, with 8 CPUs [8-15], 128 MiB of memory");
  }
}
