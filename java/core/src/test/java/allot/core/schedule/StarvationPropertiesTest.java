package allot.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.InputException;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.job.Origin;
import allot.core.resource.Amounts;
import allot.core.slot.Claim;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** A wide job in an endless stream of narrow ones, behind jobs that wait for something else. */
class StarvationPropertiesTest {
  private static final int CPUS = 8;
  private static final int LONGEST_RUN = 40;
  private static final int PATIENCE = 300;

  /** A few generations of narrow jobs. */
  private static final int SOON = 4 * LONGEST_RUN;

  /** What the earlier jobs wait for. */
  enum Cause {
    LICENCE("resource=lic=1"),
    GPU("gpus=1"),
    MEMORY("memory=5G"),
    QUOTA("group=small"),
    CONCURRENCY_LIMIT("append=concurrency_limits = db"),
    START("name=barred"),
    COMING_BOOKING("resource=port=1"),
    BEING_STOPPED("name=stopped");

    private final String option;

    Cause(String option) {
      this.option = option;
    }

    boolean hasHolder() {
      return compareTo(START) < 0;
    }
  }

  private Random random;
  private Simulation simulation;
  private final Map<Long, Long> ends = new TreeMap<>();
  private final List<Job> narrow = new ArrayList<>();

  @Property(tries = 80, seed = "20261231")
  void noJobStarvesBecauseAnotherWaitsForSomethingElse(@ForAll Cause cause, @ForAll long seed)
      throws InputException {
    begin(seed);
    boolean limited = random.nextBoolean();
    Job holder =
        cause.hasHolder()
            ? simulation.starts("ana", cause.option, limited ? "time=30d" : "name=endless")
            : null;
    simulation.started.clear();
    if (cause == Cause.COMING_BOOKING) {
      Booking ports =
          new Booking(
              1,
              "zed",
              false,
              Amounts.NONE.with("Port", 1),
              simulation.now + 9000,
              simulation.now + 9999);
      simulation.follow(
          Calendar.EMPTY.with(ports, simulation.state.allocations().machine().capacity()));
    }
    runFor(LONGEST_RUN);

    int blockedCpus = cause == Cause.QUOTA ? 1 : 1 + random.nextInt(4);
    List<Job> blocked = new ArrayList<>();
    for (int count = 1 + random.nextInt(3); count > 0; count--) {
      Job job = simulation.job("bo", Origin.ANYWHERE, cause.option, "cpus=" + blockedCpus);
      simulation.state =
          simulation.state.queued(job).suspending(job.number(), cause == Cause.BEING_STOPPED);
      blocked.add(job);
    }
    runFor(random.nextInt(LONGEST_RUN));

    // It may have to wait for a job that has a date to start, or that lacks what it takes too.
    boolean mayCompete = !limited && cause != Cause.MEMORY;
    int cpus = 3 + random.nextInt((mayCompete ? CPUS - 1 : CPUS - blockedCpus) - 2);
    Job wide = simulation.job("cy", Origin.ANYWHERE, "cpus=" + cpus);
    simulation.submit(wide);
    assertStartsWithin(wide, cpus + blockedCpus <= CPUS ? SOON : PATIENCE + SOON);
    assertThat(blocked).allMatch(job -> simulation.state.backlog().has(job.number()));

    if (holder != null) {
      simulation.end(holder);
      assertStartsWithin(blocked.get(0), PATIENCE + SOON);
    }
  }

  private void begin(long seed) throws InputException {
    random = new Random(seed);
    ends.clear();
    narrow.clear();
    simulation =
        new Simulation(
            "NUM_CPUS = " + CPUS,
            "MEMORY = 8192",
            "JOB_DEFAULT_REQUESTMEMORY = 128",
            "MACHINE_RESOURCE_Lic = 1",
            "MACHINE_RESOURCE_Port = 1",
            "MACHINE_RESOURCE_GPUs = a",
            "GROUP_QUOTA_small = 1",
            "DB_LIMIT = 1",
            "START = TARGET.JobBatchName =!= \"barred\"",
            "FAIR_SHARE = " + random.nextBoolean(),
            "FAIR_SHARE_MAX_WAIT = " + PATIENCE);
  }

  private void assertStartsWithin(Job job, int seconds) throws InputException {
    long deadline = simulation.now + seconds;
    while (simulation.state.backlog().has(job.number()) && simulation.now < deadline) {
      runFor(1);
    }
    assertThat(simulation.state.backlog().has(job.number()))
        .as(() -> "job " + job.number() + " still waits: " + simulation.reason(job))
        .isFalse();
  }

  /** Some narrow jobs are always waiting. */
  private void runFor(int seconds) throws InputException {
    for (long until = simulation.now + seconds; simulation.now < until; simulation.after(4)) {
      narrow.removeIf(job -> !simulation.state.backlog().has(job.number()));
      while (narrow.size() < 2) {
        String limit = random.nextBoolean() ? "time=" + LONGEST_RUN : "name=unlimited";
        Job job = simulation.job("dee", Origin.ANYWHERE, limit);
        if (simulation.submit(job) instanceof Decision.Wait) {
          narrow.add(job);
        }
      }
      for (Claim claim : simulation.started) {
        long limit = JobAds.maxRuntimeSeconds(claim.job().ad()).orElse(LONGEST_RUN);
        ends.put(claim.job().number(), simulation.now + 1 + random.nextInt((int) limit));
      }
      simulation.started.clear();
      for (long job : List.copyOf(ends.keySet())) {
        if (ends.get(job) <= simulation.now) {
          ends.remove(job);
          simulation.end(simulation.state.allocations().claimOf(job).job());
        }
      }
    }
  }
}
