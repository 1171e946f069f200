package allot.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.InputException;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.job.Origin;
import allot.core.slot.Claim;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.TreeMap;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Every job ends at once or runs to its limit of up to four hours, so guesses are far off. */
class GuessPropertiesTest {
  private static final int JOBS = 80;
  private static final long FIRM = 15 * 60;

  private final Map<Long, Long> ends = new TreeMap<>();
  private Random random;
  private Simulation simulation;
  private int promises;
  private int broken;

  @Property(tries = 15, seed = "20270101")
  void noGuessLetsABackfilledJobDelayAReservation(@ForAll long seed) throws InputException {
    play(seed, "FAIR_SHARE_TAKES_RESERVATION = false");
    assertThat(promises).isPositive();
    assertThat(broken).isZero();
  }

  @Property(tries = 15, seed = "20270102")
  void aReservationGivesWayOnlyToLessUseAndOnlyWhileItIsDistant(@ForAll long seed)
      throws InputException {
    play(seed, "FAIR_SHARE_TAKES_RESERVATION = true");
    assertThat(broken).isPositive();
  }

  private void play(long seed, String knob) throws InputException {
    random = new Random(seed);
    simulation = new Simulation("NUM_CPUS = 16", "FAIR_SHARE_MAX_WAIT = 365d", knob);
    ends.clear();
    promises = 0;
    broken = 0;
    for (int i = 0; i < JOBS; i++) {
      String cpus = "cpus=" + (1 + random.nextInt(1 + random.nextInt(16)));
      String time = "time=" + (60 + random.nextInt(4 * 3600));
      Job job = simulation.job("u" + random.nextInt(4), Origin.ANYWHERE, cpus, time);
      check(() -> simulation.submit(job));
      advance(random.nextInt(2400));
    }
  }

  private void advance(long seconds) {
    long until = simulation.now + seconds;
    while (!ends.isEmpty() && Collections.min(ends.values()) <= until) {
      long job = Collections.min(ends.entrySet(), Map.Entry.comparingByValue()).getKey();
      simulation.now = ends.remove(job);
      check(() -> simulation.end(simulation.state.allocations().claimOf(job).job()));
    }
    simulation.now = until;
  }

  /** After an event, the job that had the reservation runs or will start no later than before. */
  private void check(Runnable event) {
    SchedulerState before = simulation.state;
    OptionalLong promised = reservedStart();
    event.run();
    List<Job> favoured = new ArrayList<>();
    for (Claim claim : simulation.started) {
      long run = random.nextBoolean() ? 1 : EndTimes.limitOf(claim.job());
      ends.put(claim.job().number(), simulation.now + run);
      favoured.add(claim.job());
    }
    simulation.started.clear();
    if (promised.isEmpty()) {
      return;
    }
    promises++;
    Job holder = before.backlog().job(before.reservedFor().getAsLong());
    if (simulation.runs(holder)
        || (simulation.state.reservedFor().equals(before.reservedFor())
            && reservedStart().getAsLong() <= promised.getAsLong())) {
      return;
    }
    broken++;
    favoured.add(simulation.state.backlog().job(simulation.state.reservedFor().getAsLong()));
    assertThat(promised.getAsLong() - simulation.now).isGreaterThan(FIRM);
    assertThat(favoured).anyMatch(job -> useOf(job) < useOf(holder));
  }

  /** Planned afresh from the running jobs' limits, whatever the scheduler remembers. */
  private OptionalLong reservedStart() {
    SchedulerState state = simulation.state.corrected(simulation.state.allocations());
    return new DecisionEvaluator(state, simulation.now).reservedStart();
  }

  private double useOf(Job job) {
    SchedulerState state = simulation.state;
    return state
        .use()
        .of(JobAds.owner(job.ad()))
        .averageAt(simulation.now, state.ordering().halfLife());
  }
}
