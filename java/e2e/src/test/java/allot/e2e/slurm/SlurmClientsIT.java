package allot.e2e.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.History;
import allot.e2e.harness.Result;
import allot.e2e.harness.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Real clients of Slurm, unmodified, on the shims. */
@Tag("clients")
class SlurmClientsIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();
  private Agent agent;

  @BeforeEach
  void start() {
    agent = sandbox.agent("NUM_CPUS = 2", "MEMORY = 4096", "KILLING_TIMEOUT = 10").start();
  }

  private Result run(String command, String file, String text) throws IOException {
    Files.writeString(sandbox.work().resolve(file), text);
    return agent
        .shell("PATH=$(allot shims slurm):$PATH; USER=$(id -un) exec " + command)
        .env("PYTHON", System.getProperty("allot.clients.python", "python3"))
        .run();
  }

  @Test
  void daskScalesUpComputesAndCancelsItsWorkers() throws IOException {
    String program =
        """
        import os
        from dask.distributed import Client
        from dask_jobqueue import SLURMCluster

        if __name__ == "__main__":
            with SLURMCluster(
                cores=1, memory="1GB", interface="lo", log_directory="logs", death_timeout=300,
                scheduler_options={"dashboard_address": "127.0.0.1:0"},
                worker_extra_args=["--dashboard-address", "127.0.0.1:0"],
            ) as cluster, Client(cluster, timeout=300) as client:
                cluster.scale(jobs=2)
                client.wait_for_workers(2)
                print(sum(client.gather(client.map(lambda n: n * n, range(10)))))
                print(*sorted(client.run(lambda: os.environ["ALLOT_JOB"]).values()))
        """;
    assertThat(run("\"$PYTHON\" sum.py", "sum.py", program).succeeded().lines())
        .containsExactly("285", "1 2");
    agent.awaitIdle();
    assertThat(sandbox.work().resolve("logs/dask-worker-1.err")).content().contains("Start worker");
  }

  @Test
  void submititRunsAnArraySeesFailuresAndCancels() throws IOException {
    String program =
        """
        import time, submitit

        def settled(job):
            while job.get_info(mode="force").get("State") in (None, "PENDING", "RUNNING"):
                time.sleep(0.5)
            return job.state

        executor = submitit.AutoExecutor(folder="logs")
        executor.update_parameters(timeout_min=10, mem_gb=0.5, slurm_array_parallelism=2)
        jobs = executor.map_array(pow, [2, 3, 4], [2, 2, 2])
        print(executor.cluster, *[f"{j.job_id}={j.result()}:{settled(j)}" for j in jobs])
        failing = executor.submit(int, "x")
        print(settled(failing), "ValueError" in str(failing.exception()))
        sleeping = executor.submit(time.sleep, 600)
        executor.update_parameters(tasks_per_node=2)
        ranks = executor.submit(lambda: submitit.JobEnvironment().global_rank)
        sleeping.cancel()
        print(settled(sleeping), ranks.results())
        """;
    assertThat(run("\"$PYTHON\" map.py", "map.py", program).succeeded().lines())
        .containsExactly(
            "slurm 1_0=4:COMPLETED 1_1=9:COMPLETED 1_2=16:COMPLETED",
            "FAILED True",
            "CANCELLED [0, 1]");
  }

  @Test
  void submititCheckpointsAtItsWarningAndIsRequeued() throws IOException {
    String program =
        """
        import time, submitit

        class Training:
            def __call__(self, resumed=False):
                time.sleep(0 if resumed else 600)
                return "resumed"

            def checkpoint(self, resumed=False):
                return submitit.helpers.DelayedSubmission(self, resumed=True)

        executor = submitit.AutoExecutor(folder="logs")
        executor.update_parameters(timeout_min=5, mem_gb=0.5, slurm_signal_delay_s=280)
        print(executor.submit(Training()).result())
        """;
    assertThat(run("\"$PYTHON\" train.py", "train.py", program).succeeded().lines())
        .containsExactly("resumed");
    agent.awaitIdle();
    assertThat(History.await(agent, 1).number("NumJobStarts")).isEqualTo(2);
  }

  @Test
  void snakemakeRunsAWorkflowAndReportsAFailedRule() throws IOException {
    String workflow =
        """
        rule all:
            input: "joined", "broken"
        rule part:
            output: "part{n}"
            shell: "echo {wildcards.n} $MEMORY > {output}"
        rule join:
            input: "part1", "part2"
            output: "joined"
            shell: "cat {input} > {output}"
        rule broken:
            output: "broken"
            shell: "exit 3"
        """;
    String snakemake =
        "snakemake --slurm --jobs 3 --keep-going --max-status-checks-per-second 1"
            + " --default-resources mem_mb=512 runtime=10";
    run(snakemake, "Snakefile", workflow).exited(1).said("SLURM status is: 'FAILED'");
    assertThat(sandbox.work().resolve("joined")).hasContent("1 512\n2 512");
  }
}
