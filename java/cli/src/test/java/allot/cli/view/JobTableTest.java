package allot.cli.view;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class JobTableTest {
  @Test
  void givesEachJobItsSlotOrItsReason() {
    AdView running =
        Ads.of(
            """
            ClusterId=9; Owner="ana"; JobStatus=2; QDate=1; JobStartDate=99939; Cmd="/usr/bin/python";
            Args="train.py --epochs 100 --rate 0.01"; RequestCpus=TARGET.Cpus; CpusProvisioned=4;
            RequestMemory=1500; MemoryProvisioned=1536; RequestDisk=0; RemoteHost="slot1_2@n"
            """);
    AdView waiting =
        Ads.of(
            """
            ClusterId=10; Owner="bo"; JobStatus=1; QDate=99998; Cmd="x"; JobBatchName="nightly";
            RequestCpus=TARGET.Cpus; RequestMemory=128; RequestSpindle=1; RequestDisk=2048;
            WaitReason="no Spindle is free"
            """);

    assertThat(String.join("\n", JobTable.render(List.of(running, waiting), true)))
        .isEqualTo(
            """
            JOB  OWNER  STATE          TIME  CPUS   MEMORY  OTHER                COMMAND                         SLOT OR REASON
              9  ana    running  0+00:01:01     4  1.5 GiB  -                    python train.py --epochs 10...  slot1_2
             10  bo     waiting  0+00:00:02     ?  128 MiB  Spindle=1,Disk=2MiB  nightly                         no Spindle is free

            2 jobs: 1 running, 1 waiting\
            """);
  }

  @Test
  void anArraysRowNamesTheJobWhoseCardsAreIdleLongest() {
    String member = "ArrayId=4; JobStatus=2; ClusterId=%s; GPUsIdleSeconds=%s";
    List<AdView> jobs = List.of(Ads.of(member.formatted(4, 5)), Ads.of(member.formatted(5, 600)));

    assertThat(JobTable.render(jobs, true).get(1))
        .endsWith("2 running (GPUs of job 5 idle for 10m)");
  }

  @Test
  void aUsersTextCanNeitherForgeALineNorDriveTheTerminal() {
    AdView job = Ads.of("JobStatus=1; JobBatchName=\"a\\n\\033[2J\"; WaitReason=\"b\\r\u202ec\"");

    assertThat(JobTable.render(List.of(job), true).get(1)).contains("a\\n\\x1b[2J", "b\\r\\u202ec");
  }
}
