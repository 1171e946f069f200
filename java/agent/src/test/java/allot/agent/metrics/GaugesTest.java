package allot.agent.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import allot.agent.report.JobSnapshot;
import allot.agent.setup.SetupLoader;
import allot.classad.ClassAd;
import allot.core.batch.BatchTable;
import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.machine.CronAds;
import allot.core.machine.Host;
import allot.core.machine.Setup;
import allot.core.schedule.SchedulerState;
import allot.core.slot.Allocations;
import allot.core.slot.Machine;
import allot.core.topology.CpuSet;
import allot.core.topology.Topology;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GaugesTest {
  private static final long NOW = 1000;

  @TempDir Path directory;

  private List<String> scrape(List<Job> waiting, String agentAd) throws Exception {
    Host host = new Host("n", "X86_64", Topology.flat(CpuSet.parse("0-7")), 4096, 0, List.of());
    Path file = Files.writeString(directory.resolve("allot.conf"), "");
    Setup setup = new SetupLoader(Optional.of(file), Map.of(), host, directory).load(Map.of());
    Machine machine =
        Machine.of(host, setup.layout(), setup.settings(), ClassAd.EMPTY, CronAds.NONE, NOW);
    JobSnapshot snapshot =
        new JobSnapshot(
            SchedulerState.of(Allocations.empty(machine)), waiting, BatchTable.EMPTY, Map.of(), 2);
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    PrometheusTextFormatWriter.create()
        .write(text, Gauges.of(snapshot, ClassAd.parse(agentAd), OptionalLong.of(31), NOW));
    return text.toString(UTF_8).lines().toList();
  }

  private static Job jobOf(String owner) {
    ClassAd ad = ClassAd.builder().put("Owner", owner).put("QDate", NOW - 90).build();
    return new Job(1, ad, Origin.ANYWHERE);
  }

  @Test
  void usersBeyondTheBoundAreSummed() throws Exception {
    List<Job> jobs =
        IntStream.range(0, Gauges.MOST_HOLDERS + 50).mapToObj(i -> jobOf("u" + i)).toList();

    List<String> lines = scrape(jobs, "[]");

    assertThat(lines)
        .contains(
            "allot_user_jobs{state=\"waiting\",user=\"(others)\"} 50.0",
            "allot_longest_wait_seconds 90.0")
        .filteredOn(line -> line.startsWith("allot_user_jobs"))
        .hasSize(Gauges.MOST_HOLDERS + 1);
  }

  @Test
  void aNameStaysInItsLabel() throws Exception {
    assertThat(scrape(List.of(jobOf("a\"} 9\nallot_faults 7\033")), "[]"))
        .contains(
            "allot_user_jobs{state=\"waiting\",user=\"a\\\"} 9\\\\nallot_faults 7\\\\x1b\"} 1.0",
            "allot_faults 0.0");
  }

  @Test
  void troubleIsCounted() throws Exception {
    String agent = "[Faults = {\"x\"}; Cards = {[Id = \"a\"; DeviceName = \"H\"; Online = false]}]";

    assertThat(scrape(List.of(), agent))
        .contains(
            "allot_gpu_online{id=\"a\",model=\"H\"} 0.0",
            "allot_faults 1.0",
            "allot_stuck_slots 2.0",
            "allot_dying_cgroups 31.0")
        .noneMatch(line -> line.startsWith("allot_gpu_utilization_ratio"));
  }
}
