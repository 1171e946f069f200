package allot.e2e.engines;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Cgroups;
import allot.e2e.harness.Command;
import allot.e2e.harness.NeedsRoot;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import java.nio.file.Path;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An engine that limits nothing in the kernel still says what it granted. */
class StatedGrantIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  @NeedsRoot
  void aRootAgentGrantsNoMoreThanTheEnginesVariablesSay() {
    Agent agent =
        sandbox
            .agent("NUM_CPUS = 2", "MEMORY = 2048", "MACHINE_RESOURCE_GPUs = CUDA0 CUDA1")
            .start();
    Path slurm = Cgroups.make(sandbox.cgroup().resolve("slurmstepd.scope/job_7/step_batch"));
    Function<String, Command> job =
        options ->
            agent
                .job(options, "echo $CUDA_VISIBLE_DEVICES")
                .as(User.ORDINARY)
                .env("SLURM_CPUS_ON_NODE", "1")
                .env("SLURM_MEM_PER_NODE", "500")
                .env("CUDA_VISIBLE_DEVICES", "1");

    job.apply("-c 2").inCgroup(slurm).run().exited(125).said("only 1", "a Slurm job");
    job.apply("-m 501").inCgroup(slurm).run().exited(125).said("only 500 MiB");
    job.apply("-g 2").inCgroup(slurm).run().exited(125).said("2 GPUs", "only 1");
    assertThat(job.apply("-g 1").inCgroup(slurm).run().exited(0).lines()).containsExactly("1");
    job.apply("-c 2 -m 501 -g 2").run().exited(0);
  }
}
