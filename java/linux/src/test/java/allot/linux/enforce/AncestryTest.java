package allot.linux.enforce;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.device.DeviceSet;
import allot.core.topology.CpuSet;
import allot.linux.process.ProcessStat;
import allot.linux.process.Processes;
import allot.linux.testing.Job;
import allot.linux.testing.Lab;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** The watched level with no cgroup, which needs no privilege. */
class AncestryTest extends EnclosureContract {
  @Override
  Enclosure enclosure(EnclosureSpec spec) {
    return new AncestryEnclosure(spec);
  }

  @Test
  void aJobCannotHideItsMemoryFromAnOrdinaryUsersAgent() throws Exception {
    Job job =
        lab.launch(
            "exec " + Lab.withoutRoot() + "specimen exec socket $1",
            "specimen hold 24 hidden",
            false);
    job.proceed();
    job.awaitReady();
    String counted = lab.output(Lab.withoutRoot() + lab.java(Counter.class) + " " + job.pid());
    assertThat(Long.parseLong(counted)).isBetween(20 * MIB, 32 * MIB);
  }

  /** Samples a process that is over its limit. */
  static final class Counter {
    public static void main(String[] arguments) throws IOException {
      ProcessStat process = ProcessStat.read(Integer.parseInt(arguments[0]));
      EnclosureSpec spec =
          new EnclosureSpec(
              null,
              Processes.affinity(0),
              0,
              8,
              8,
              10,
              true,
              0,
              DeviceSet.EMPTY,
              0,
              process.id(),
              null,
              "JOB=none");
      System.out.println(new AncestryEnclosure(spec).sample().memoryBytes());
    }
  }

  @Test
  void insideSlurmThereAreNoCgroups() throws Exception {
    Enforcer enforcer =
        Enforcer.open(
            new Enforcer.Options(
                Optional.empty(),
                Path.of("/unused"),
                Optional.empty(),
                CpuSet.of(0),
                Map.of("SLURM_JOB_ID", "7")));
    lab.afterwards(() -> enforcer.close(true));
    assertThat(enforcer.root()).isEmpty();
    assertThat(enforcer.capabilities().memory()).isEqualTo(Level.WATCHED);
    assertThat(enforcer.capabilities().reasons()).singleElement().asString().contains("Slurm");
    assertThat(enforcer.locate(lab.run("true").caller(), List.of()))
        .isEqualTo(new CallerLocation.Movable());
  }
}
