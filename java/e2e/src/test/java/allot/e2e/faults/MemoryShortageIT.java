package allot.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Ad;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Cgroups;
import allot.e2e.harness.History;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Result;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Memory that runs out around jobs, or is not there to grant. It sets huge pages aside. */
@Tag("disruptive")
class MemoryShortageIT {
  private static final Path HUGE_PAGES = Path.of("/proc/sys/vm/nr_hugepages");

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @BeforeAll
  static void requireTheGuest() {
    MachineFaultsIT.requireTheGuest();
  }

  /** Holds memory in one process, until its output is read. */
  private static String hold(int mib) {
    return "dd if=/dev/zero bs=%dM count=1 iflag=fullblock status=none".formatted(mib);
  }

  private static long residentMib(long pid) {
    return Long.parseLong(Machine.read(Path.of("/proc/" + pid + "/statm")).split(" ")[1]) >> 8;
  }

  /** A limit above the agent's root stands in for the machine's memory, which is slow to fill. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void smallOutsidersGoBeforeALargeJobAndAVictimIsNotBlamed(boolean kernel) {
    Agent agent = sandbox.agent("NUM_CPUS = 4");
    (kernel ? agent : agent.withoutControllers()).start();
    Path machine = sandbox.cgroup().resolve(agent.toString());
    Path login = Cgroups.make(machine.resolve("login"));
    Machine.write(machine.resolve("memory.max"), "160M");
    String fifo = "mkfifo $$ && exec 3<>$$ && echo $$ && exec ";
    // A watched job is protected by the size of its grant against the machine's.
    Running job = agent.job("-m 2G", fifo + hold(80) + " >&3").start();
    long pid = Long.parseLong(job.awaitLines(1).get(0));
    Await.until("the job's memory", () -> residentMib(pid) >= 80);

    List<Running> outsiders = new ArrayList<>();
    for (int count = 0; count < 6; count++) {
      outsiders.add(sandbox.shell(fifo + hold(20) + " >&3").inCgroup(login).start());
    }
    Await.until("an outsider's death", () -> !outsiders.stream().allMatch(Running::isAlive));
    assertThat(residentMib(pid)).isGreaterThanOrEqualTo(80);
    assertThat(Machine.read(Path.of("/proc/" + agent.process().pid() + "/oom_score_adj")))
        .isEqualTo("-999");

    String exposed = "echo 1000 >/proc/self/oom_score_adj; exec " + hold(100) + " of=/dev/null";
    Result victim = agent.job("--usage -m 256M", exposed).run().exited(137);
    victim.said("limit of 256 MiB was not reached", "run it again as it is");
    Ad record = History.newest(agent);
    assertThat(record.text("EndCause")).isEqualTo("memory_shortage");
    assertThat(record.text("EndReason")).contains("was not reached");
    assertThat(job.isAlive()).isTrue();
  }

  private static void awaitOffer(Agent agent, long mib) {
    Await.value(
        "the offer", () -> agent.slot("slot1").number("Memory"), free -> Math.abs(free - mib) <= 8);
  }

  @Test
  void onlyWhatIsThereIsOfferedAndGrantsAreProtectedUpToTheTop() {
    Agent agent = sandbox.agent("use ALLOT : Defaults", "POLLING_INTERVAL = 1").start();
    long all = agent.slot("slot1").number("Memory");
    Job job = agent.hold("-m", "128M");
    for (Path level = job.cgroup().resolve("job");
        !level.equals(Machine.CGROUP_MOUNT.orElseThrow());
        level = level.getParent()) {
      assertThat(Machine.read(level.resolve("memory.low"))).isIn("max", Long.toString(128 << 20));
    }
    job.release();

    String file = "/dev/shm/" + sandbox.directory().getFileName();
    String fill = "fallocate -l 300M " + file;
    Job pilot =
        new Job(
            agent
                .job(
                    "-m 512M",
                    "allot run -m 400M " + fill + "; allot run --no-wait -m 400M true; " + Job.HOLD)
                .start());
    pilot.awaitStart().wrapper().awaitErr("by earlier sub-jobs");
    pilot.release();
    agent.job("--no-wait -m " + all, "true").run().exited(75).said("of memory is withheld");
    agent.kill();
    agent.start();
    Running waiting = agent.job("-m " + all, "true").start().awaitErr("/dev/shm");
    sandbox.shell("rm " + file).run().succeeded();
    waiting.awaitEnd().succeeded();

    try {
      Machine.write(HUGE_PAGES, "150");
      awaitOffer(agent, all - 300);
      agent.job("--no-wait -m " + all, "true").run().exited(75).said("huge pages");
    } finally {
      Machine.write(HUGE_PAGES, "0");
    }
    awaitOffer(agent, all);
  }
}
