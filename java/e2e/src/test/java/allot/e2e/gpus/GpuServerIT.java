package allot.e2e.gpus;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.FakeGpus;
import allot.e2e.harness.Sandbox;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The template through the commands. Logins and the recipes are in cgroups/guest/lab. */
class GpuServerIT {
  private static final String SHOW = "echo $CORES $(cat $JOBFEATURES/wall_limit_secs)";

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void thePrintedTemplateSizesJobsAndEveryRequestMeetsTheSubmitRequirements() {
    Agent agent =
        new FakeGpus(sandbox)
            .withoutMig()
            .agent(
                sandbox.allot("config", "use", "ALLOT:GpuServer").run().succeeded().out(),
                "NUM_CPUS = 32",
                // These would act on the machine that runs the tests.
                "LOGIN_CPUS = 0\nLOGIN_MEMORY = 0\nDEVICE_FENCE = false",
                "SUBMIT_REQUIREMENT_NAMES = Week Narrow",
                "SUBMIT_REQUIREMENT_Week = MaxRuntime <= 7 * 24 * 3600",
                "SUBMIT_REQUIREMENT_Week_REASON = \"a week at most\"",
                "SUBMIT_REQUIREMENT_Narrow = RequestCpus <= 4",
                "SUBMIT_REQUIREMENT_Narrow_IS_WARNING = true")
            .start();

    assertThat(agent.job("-g 2", SHOW).run().succeeded().said("warning", "RequestCpus = 8").lines())
        .containsExactly("8 172800");
    assertThat(agent.shell("echo '" + SHOW + "' | allot run -g 1 sh").run().succeeded().lines())
        .containsExactly("4 28800");
    agent.job("-t 8d", "true").run().exited(125).said("Week: a week at most");
    agent.allot("submit", "-t", "8d", "--", "true").run().exited(125).said("Week: a week at most");
    agent.job("--detach -t 8d", "true").run().exited(125).said("Week: a week at most");
  }
}
