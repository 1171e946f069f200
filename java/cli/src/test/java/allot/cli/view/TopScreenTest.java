package allot.cli.view;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TopScreenTest {
  private static final String MACHINE =
      "Machine = \"n1\"; MachineResources = \"cpus memory disk swap gpus spindle\"; TotalCpus = 96;"
          + " TotalMemory = 393216; TotalGPUs = 3; TotalSpindle = 4; ";
  private static final AdView AGENT =
      Ads.of(
          "Cards = {[Id = \"GPU-a\"; DeviceName = \"H100\"; Online = true; Booked = 1.0;"
              + " Utilization = 0.93; MemoryUsedMb = 61440; GlobalMemoryMb = 81920],"
              + " [Id = \"GPU-b\"; DeviceName = \"H100\"; Online = true; Booked = 0.0;"
              + " Utilization = 0.0; MemoryUsedMb = 0; GlobalMemoryMb = 81920],"
              + " [Id = \"GPU-c\"; Online = false; OfflineReason = \"Xid 79\"; GlobalMemoryMb = 81920]}");

  private final List<AdView> slots =
      new ArrayList<>(List.of(Ads.of(MACHINE + "AssignedCpus = \"0-95\"")));
  private final List<AdView> jobs = new ArrayList<>();

  private void run(int number, String slot, String job) {
    slots.add(Ads.of(MACHINE + "Activity = \"Busy\"; JobId = " + number + "; " + slot));
    jobs.add(Ads.of("JobStatus = 2; JobStartDate = 96000; ClusterId = " + number + "; " + job));
  }

  private void enqueue(int number, String job) {
    jobs.add(Ads.of("JobStatus = 1; QDate = 99910; ClusterId = " + number + "; " + job));
  }

  private List<String> frame(int width, int height) {
    return TopScreen.render(
        new TopScreen.State(AGENT, slots, jobs, ""), width, height, ZoneOffset.UTC);
  }

  private void anAfternoon() {
    run(
        1,
        "Cpus = 48; Memory = 196608; AssignedCpus = \"0-23,48-71\"; AssignedGPUs = \"GPU-a\";"
            + " CpusUsage = 24.0; MemoryUsage = 98304; GPUsUsage = 0.93",
        "Owner = \"ana\"; JobBatchName = \"pilot\"");
    run(
        2,
        "Cpus = 8; Memory = 4096; AssignedCpus = \"0-7\"; CpusUsage = 7.9; MemoryUsage = 900",
        "Owner = \"ana\"; Cmd = \"/bin/make\"; Args = \"-j8\"; EnclosingSlot = \"slot1_1\"");
    run(
        3,
        "Cpus = 4; Memory = 1536; AssignedCpus = \"24-27\"; Spindle = 1; MemoryUsage = 12",
        "Owner = \"bartholomew\"; Cmd = \"sort\"");
    enqueue(
        4,
        "Owner = \"cy\"; RequestCpus = 64; RequestMemory = 8192; RequestGPUs = 1;"
            + " WaitReason = \"needs 64 CPUs, and slot1 has 44 free of 96\"; ExpectedStart = 100600");
  }

  @Test
  void aWideScreenHasEverything() {
    anAfternoon();
    assertThat(String.join("\n", frame(120, 40)))
        .isEqualTo(
            """
            n1  03:46:40  3 running, 1 waiting
            CPUs    [##########------------                  ] 24 used, 52 held of 96
            Memory  [##########-----------                   ] 96G used, 194G held of 384G
            Spindle [----------                              ] 1 held of 4
            CPU 0   AAAAAAAA AAAAAAAA AAAAAAAA CCCC.... ........ ........ AAAAAAAA AAAAAAAA AAAAAAAA ........ ........ ........
            GPU 0   A        93%  60G/80G  H100 (GPU-a)
            GPU 1   free      0%   0M/80G  H100 (GPU-b)
            GPU 2   offline    ?    ?/80G  Xid 79 (GPU-c)

               JOB  USER            CPUS    MEMORY  GPU        TIME  CORES       COMMAND
            A    1  ana          24.0/48  96G/192G  93% on 0  1h06m  0-23,48-71  pilot
            >    2  ana            7.9/8   900M/4G  -         1h06m  0-7         make -j8
            C    3  bartholomew    0.0/4  12M/1.5G  -         1h06m  24-27       sort

            JOB  USER  WAITED  ASKS              REASON
              4  cy     1m30s  64 CPU 8G GPUs=1  needs 64 CPUs, and slot1 has 44 free of 96; starts within 10m00s""");
  }

  @Test
  void aNarrowScreenKeepsUseAndReasons() {
    anAfternoon();
    assertThat(String.join("\n", frame(40, 24)))
        .isEqualTo(
            """
            n1  03:46:40  3 running, 1 waiting
            CPUs    24 used, 52 held of 96
            Memory  96G used, 194G held of 384G
            Spindle 1 held of 4
            CPU 0   AAAAAAAA AAAAAAAA AAAAAAAA
            CPU 24  CCCC.... ........ ........
            CPU 48  AAAAAAAA AAAAAAAA AAAAAAAA
            CPU 72  ........ ........ ........
            GPU 0   A        93%  60G/80G  H100 (GP~
            GPU 1   free      0%   0M/80G  H100 (GP~
            GPU 2   offline    ?    ?/80G  Xid 79 (~

              JOB USER      CPUS   MEMORY COMMAND
            A   1 ana    24.0/48 96G/192G pilot
            >   2 ana      7.9/8  900M/4G make -j8
            C   3 barth~   0.0/4 12M/1.5G sort

            JOB USER WAITED ASKS
              4 cy    1m30s 64 CPU 8G GPUs=1
                needs 64 CPUs, and slot1 has 44 free
                of 96; starts within 10m00s""");
  }

  @Test
  void whatDoesNotFitIsCounted() {
    for (int i = 1; i <= 60; i++) {
      run(i, "Cpus = 1; AssignedCpus = \"" + i + "\"", "Owner = \"ana\"");
      enqueue(100 + i, "Owner = \"bo\"; WaitReason = \"a reason\"");
    }
    List<String> frame = frame(120, 30);

    long running = frame.stream().filter(line -> line.contains(" ana ")).count();
    long waiting = frame.stream().filter(line -> line.contains(" bo ")).count();
    assertThat(running).isGreaterThan(5);
    assertThat(waiting).isGreaterThan(5);
    assertThat(frame)
        .contains(
            "and " + (60 - running) + " more running: see allot queue",
            "and " + (60 - waiting) + " more waiting: see allot queue");
  }

  @Test
  void everySizeIsKeptToAndNoTextIsObeyed() {
    String text = "\"\\033[2J\\r\\n\u009b\u202e" + "界".repeat(90) + "\"";
    anAfternoon();
    run(5, "Draining = true; DrainReason = " + text, "Owner = " + text + "; Cmd = " + text);
    enqueue(6, "Owner = " + text + "; WaitReason = " + text + "; RequestMemory = TARGET.Memory");

    for (int width : new int[] {1, 2, 9, 20, 39, 40, 59, 60, 80, 99, 100, 300}) {
      for (int height : new int[] {1, 2, 5, 8, 12, 24, 100}) {
        List<String> frame = frame(width, height);
        assertThat(frame).hasSizeBetween(1, height);
        for (String line : frame) {
          assertThat(line).matches("[ -~界]*");
          assertThat(line.replace("界", "..")).hasSizeLessThanOrEqualTo(width);
        }
      }
    }
  }
}
