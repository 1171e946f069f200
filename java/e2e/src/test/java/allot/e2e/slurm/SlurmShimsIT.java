package allot.e2e.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Result;
import allot.e2e.harness.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SlurmShimsIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  private Result shell(String script) {
    Agent agent = sandbox.agent("NUM_CPUS = 2", "MEMORY = 2048").start();
    return agent.shell("set -e; PATH=$(allot shims slurm):$PATH\n" + script).run().succeeded();
  }

  @Test
  void anArrayRunsTheScriptAsItWasSubmitted() throws IOException {
    Files.writeString(
        sandbox.work().resolve("job.sh"),
        """
        #!/bin/bash
        #SBATCH -J "my sweep" --mem=256M # a remark
        #SBATCH --array=3-9:2%1 --hold
        #SBATCH --mail-type=END
        echo "$SLURM_ARRAY_JOB_ID $SLURM_JOB_ID $SLURM_ARRAY_TASK_ID $MEMORY $1"
        ((SLURM_ARRAY_TASK_ID == 3))
        """);
    Result result =
        shell(
            """
            sbatch job.sh '$(x) y'
            rm job.sh
            scancel 1_9
            squeue -h -o '%i|%j|%t|%R'
            allot release 1-3 >&2
            allot wait 1-3 >&2 || true
            sacct -j 1 -Pn -o JobID,State,ExitCode
            cat slurm-1_5.out
            """);
    assertThat(result.said("--mail-type has no meaning").lines())
        .containsExactly(
            "Submitted batch job 1",
            "1_[3,5,7%1]|my sweep|PD|(JobHeldUser)",
            "1_3|COMPLETED|0:0",
            "1_5|FAILED|1:0",
            "1_7|FAILED|1:0",
            "1_9|CANCELLED|0:0",
            "1 2 5 256 $(x) y");
  }

  @Test
  @Tag("slow")
  void aCancelledTaskThatTheHistoryLacksIsStillKnown() {
    String script = "sbatch -Q -H -a 0-1999 --wrap true; scancel 1; sacct -Pn -o State -j 1_1999";
    assertThat(shell(script).lines()).containsExactly("CANCELLED");
  }

  @Test
  @Tag("slow")
  void unevenIndicesDependenciesStepsAndRequeues() {
    Result result =
        shell(
            """
            export KEPT=kept DROPPED=dropped
            first=$(sbatch --parsable -H -a 2,3,17 -o 'out%2a' --wrap 'echo $SLURM_ARRAY_TASK_ID')
            sbatch -Q -d afterok:$first -n 2 --mem 512 --export=KEPT,NEW=new -o last <<'END'
            #!/bin/sh
            cat out02 out17
            srun -o 'rank%t' sh -c 'echo $SLURM_PROCID/$SLURM_NTASKS'
            srun -n1 --exact sh -c 'echo $CORES $MEMORY'
            sbatch -W -Q -H --wrap true --nodes 2 2>/dev/null || echo refused
            echo $KEPT $DROPPED $NEW
            END
            squeue -h -O JobArrayID:0/,Reason:0
            scontrol release $first
            allot wait 4 >&2
            cat last rank1
            sbatch -Q -W --mem 256 -o again --wrap 'echo try; [ -e once ] || { touch once; exit 1; }' || true
            scontrol requeue 6
            allot wait 6 >&2
            cat again
            srun -n 2 sh -c 'exit $((SLURM_PROCID * 7))' || echo $?
            """);
    assertThat(result.lines())
        .containsExactly(
            "1_[2-3,17]/JobHeldUser",
            "4/Dependency",
            "2",
            "17",
            "1 256",
            "refused",
            "kept new",
            "1/2",
            "try",
            "try",
            "7");
  }
}
