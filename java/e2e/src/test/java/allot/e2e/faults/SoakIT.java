package allot.e2e.faults;

import static java.util.Collections.frequency;
import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Result;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Jobs of every shape compete for a small machine while jobs, wrappers and the agent are killed.
 * The seed fixes what each job asks and when it is killed, though not how they interleave.
 */
@Tag("slow")
class SoakIT {
  private static final int JOBS = Integer.getInteger("allot.soak.jobs", 500);
  private static final long SEED = Long.getLong("allot.soak.seed", 1);
  private static final int AGENT_KILLS = Math.max(3, JOBS / 400);
  private static final int AT_ONCE = 6;
  private static final String WORKER = "allot-worker";
  private static final String BPF_PROGRAM = "anon_inode:bpf-prog";
  private static final int LASTING_WORKERS = 2;

  private enum Fate {
    SPARED,
    WRAPPER_KILLED,
    JOB_KILLED
  }

  private static final class Launch {
    String name;
    Running wrapper;
    Fate fate;
    long killAt;
    boolean struck;
  }

  @RegisterExtension final Sandbox sandbox = new Sandbox();
  private final Random random = new Random(SEED);
  private final List<Launch> live = new ArrayList<>();
  private final List<String> finished = new ArrayList<>();
  private final Map<String, Integer> tally = new TreeMap<>();
  private Witnesses witnesses;

  @Test
  void nothingIsGrantedTwiceAndNothingIsLeft() {
    witnesses = new Witnesses(sandbox);
    witnesses.start();
    Agent agent = witnesses.agent;
    witnesses.awaitNothingLeft();
    List<String> descriptors = lastingDescriptors(agent);
    List<String> threads = threadsOtherThanWorkers(agent);

    // The last agent gets a quarter of the jobs, so that anything that it leaks will show.
    Set<Integer> agentKills = new HashSet<>();
    while (agentKills.size() < AGENT_KILLS) {
      agentKills.add(random.nextInt(JOBS * 3 / 4));
    }
    for (int job = 0; job < JOBS; job++) {
      tendUntilFewerThan(AT_ONCE);
      live.add(launch(job));
      if (agentKills.contains(job)) {
        Await.pause(random.nextInt(10));
        agent.kill();
        agent.start();
        count("agents killed");
      }
    }
    tendUntilFewerThan(1);

    witnesses.assertNoViolation();
    finished.removeAll(new HashSet<>(witnesses.logged("ran")));
    assertThat(finished).as("jobs that succeeded without running").isEmpty();
    assertThat(tally.get("succeeded")).isGreaterThan(JOBS / 2);
    witnesses.awaitNothingLeft();
    // The first list may have had a connection that was about to be closed.
    Await.value(
        "no more than these: " + descriptors,
        () -> lastingDescriptors(agent),
        now -> now.stream().allMatch(fd -> frequency(now, fd) <= frequency(descriptors, fd)));
    Await.value("these: " + threads, () -> threadsOtherThanWorkers(agent), threads::equals);
    Await.value(
        "idle workers to leave",
        () -> Footprint.threads(agent),
        now -> now.stream().filter(WORKER::equals).count() <= LASTING_WORKERS);
    assertThat(witnesses.logged("filter").isEmpty())
        .isNotEqualTo(witnesses.levels().contains("devices"));
    long kept = Footprint.descriptors(agent).stream().filter(BPF_PROGRAM::equals).count();
    assertThat(kept).as("one for each set of devices to deny").isLessThanOrEqualTo(3);
    Await.value("other BPF programs to go", witnesses::filtersLeft, left -> left.size() <= kept);
    agent.process().signal("TERM").awaitEnd().succeeded();
    Await.value("the last BPF programs to go", witnesses::filtersLeft, Set::isEmpty);
    System.out.printf("%d jobs, seed %d, held by %s: %s%n", JOBS, SEED, witnesses.levels(), tally);
  }

  private static List<String> lastingDescriptors(Agent agent) {
    // Each agent has its own files for output, and opens a jar or a history file when it needs one.
    return Footprint.descriptors(agent).stream()
        .filter(fd -> !fd.contains("/output/") && !fd.endsWith(".jar") && !fd.equals(BPF_PROGRAM))
        .map(fd -> fd.replaceAll("/history/\\d+$", "/history/N"))
        .toList();
  }

  private static List<String> threadsOtherThanWorkers(Agent agent) {
    // The JVM and JNA start and stop these as they need them.
    return Footprint.threads(agent).stream()
        .filter(
            name ->
                !name.equals(WORKER) && !name.matches("C\\d Compiler.*|JNA Cleaner|process reaper"))
        .toList();
  }

  private Launch launch(int job) {
    String request =
        " -q -c %d -m %d -r Port=%d -- "
            .formatted(
                random.nextInt(8) == 0 ? 2 : 1, 128 * (1 + random.nextInt(3)), random.nextInt(3));
    String words = (random.nextInt(4) == 0 ? "exec" : "run") + request;
    if (random.nextInt(10) == 0) {
      words += "allot run" + request;
    }
    Launch launch = new Launch();
    launch.name = Integer.toString(job);
    words += Witnesses.PROGRAM + " " + job + " " + random.nextInt(10);
    launch.wrapper = witnesses.allot(words + (random.nextInt(4) == 0 ? " orphan" : "")).start();
    int lot = random.nextInt(10);
    launch.fate = lot == 0 ? Fate.WRAPPER_KILLED : lot == 1 ? Fate.JOB_KILLED : Fate.SPARED;
    launch.killAt = System.nanoTime() + random.nextInt(80_000_000);
    return launch;
  }

  private void tendUntilFewerThan(int count) {
    long deadline = System.nanoTime() + Await.DEADLINE.toNanos();
    while (true) {
      live.removeIf(this::tend);
      if (live.size() < count) {
        return;
      }
      if (System.nanoTime() > deadline) {
        throw new AssertionError("no job ends; the books have " + witnesses.agent.jobs());
      }
      Await.pause(1);
    }
  }

  /** Kills it if its time has come, and returns whether it has ended. */
  private boolean tend(Launch launch) {
    if (launch.wrapper.isAlive()) {
      if (launch.fate != Fate.SPARED && !launch.struck && System.nanoTime() > launch.killAt) {
        launch.struck = true;
        ProcessHandle.of(launch.wrapper.pid()).ifPresent(wrapper -> strike(launch.fate, wrapper));
      }
      return false;
    }
    Result result = launch.wrapper.finish();
    if (result.status() == 0) {
      finished.add(launch.name);
      count("succeeded");
    } else if (launch.struck) {
      result.exited(137);
      count(launch.fate == Fate.JOB_KILLED ? "jobs killed" : "wrappers killed");
    } else {
      result.exited(125).said("no agent listens");
      count("refused while no agent ran");
    }
    return true;
  }

  private static void strike(Fate fate, ProcessHandle wrapper) {
    // Under `exec` the wrapper is the job, and may have no child.
    ProcessHandle victim =
        fate == Fate.JOB_KILLED ? wrapper.children().findFirst().orElse(wrapper) : wrapper;
    victim.destroyForcibly();
  }

  private void count(String outcome) {
    tally.merge(outcome, 1, Integer::sum);
  }
}
