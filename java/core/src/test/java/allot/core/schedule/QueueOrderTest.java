package allot.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.InputException;
import allot.core.htcondor.Headroom;
import allot.core.job.Job;
import allot.core.job.Origin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QueueOrderTest {
  private static final String EIGHT = "NUM_CPUS = 8";
  private static final long HOUR = 3600;

  private Simulation simulation = new Simulation(EIGHT);

  QueueOrderTest() throws InputException {}

  private void run(String user, long seconds, String... options) throws InputException {
    Job job = simulation.starts(user, options);
    simulation.after(seconds);
    simulation.end(job);
  }

  /** Queues a job without the pass that would give it the reservation. */
  private Job queue(String user, String... options) throws InputException {
    Job job = simulation.job(user, Origin.ANYWHERE, options);
    simulation.state = simulation.state.queued(job);
    return job;
  }

  @Test
  void onlyTheLastTwoRunsWithATimeLimitAreRemembered() throws InputException {
    run("ana", 10, "time=1h");
    assertThat(simulation.state.use().lastRuns().get("ana").mean()).isEqualTo(10);
    run("ana", 90, "time=1m");
    run("ana", 30, "time=1h");
    run("ana", 500);
    run("ana", 0, "time=1h");

    RecentUse use = simulation.state.use();
    assertThat(use.lastRuns().get("ana")).isEqualTo(new RecentUse.LastRuns(30, 60));
    assertThat(use.at(simulation.now + 24 * HOUR, 24 * HOUR).lastRuns()).hasSize(1);
    assertThat(use.at(simulation.now + 24 * HOUR, 60).lastRuns()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "3600, 0, time=2h, true",
    "59, 0, time=2h, false", // a guess of under a minute
    "3600, 28800, time=2h, false", // as long as the large job would run on one CPU
    "3600, 0, name=unlimited, true",
    "3600, 0, append=priority = 1, false"
  })
  void aUsersSmallJobPassesTheirLargeOne(long ran, long waited, String option, boolean passes)
      throws InputException {
    run("ana", ran, "time=2h");
    String limit = option.contains("priority") ? "time=2h" : option;
    Job large = queue("ana", "cpus=8", limit, option);
    Job small = queue("ana", "cpus=1", limit);
    simulation.after(waited);

    assertThat(simulation.runs(small)).isEqualTo(passes);
    assertThat(simulation.runs(large)).isNotEqualTo(passes);
  }

  @Test
  void aJobOfLowerPriorityDoesNotPassByBeingSmall() throws InputException {
    run("ana", HOUR, "time=2h");
    Job large = queue("ana", "cpus=8", "time=2h");
    queue("ana", "cpus=1", "time=2h", "append=priority = -1");
    simulation.pass();

    assertThat(simulation.runs(large)).isTrue();
  }

  @Test
  void aHeavyUserGainsNoTurnByGamingTheGuess() throws InputException {
    run("ana", 10 * HOUR, "cpus=8", "time=10h");
    run("ana", 1, "time=10h");
    run("ana", 1, "time=10h");
    run("bo", HOUR, "time=1h");
    queue("ana", "cpus=8", "time=10h");
    Job honest = queue("bo", "cpus=8", "time=10h");
    simulation.pass();

    assertThat(simulation.runs(honest)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "FAIR_SHARE = true, true",
    "FAIR_SHARE = false, false",
    "FAIR_SHARE_GUESS_RUNTIME = false, false"
  })
  void backfillTriesTheShortestGuessFirstAndGoesByTheLimit(String knob, boolean guesses)
      throws InputException {
    simulation = new Simulation(EIGHT, knob);
    run("bo", 5, "time=1h");
    run("cy", 1200, "time=1h");
    simulation.starts("ana", "cpus=7", "time=1h");
    simulation.waits("dee", "cpus=8");
    Job overLimit = queue("bo", "time=61m");
    Job shortLimit = queue("cy", "time=30m");
    Job shortGuess = queue("bo", "time=50m");
    simulation.pass();

    assertThat(simulation.runs(overLimit)).isFalse();
    assertThat(simulation.runs(shortGuess)).isEqualTo(guesses);
    assertThat(simulation.runs(shortLimit)).isNotEqualTo(guesses);
  }

  /** Ana has used two CPU-hours, holds half of the machine, and has the reservation for it all. */
  private Job reserveBehind(String limit) throws InputException {
    run("ana", HOUR, "cpus=2");
    simulation.starts("ana", "cpus=4", limit);
    simulation.after(60);
    return simulation.waits("ana", "cpus=8", "time=1h");
  }

  @Test
  void aLighterUsersJobStartsBeforeADistantReservation() throws InputException {
    Job wide = reserveBehind("time=1h");
    assertThat(simulation.reason(wide)).contains("unless a user with less recent use comes first");
    simulation.waits("ana", "time=2h");
    simulation.waits("bo", "cpus=2");

    simulation.starts("bo", "time=2h");

    assertThat(simulation.state.reservedFor()).hasValue(wide.number());
    assertThat(new DecisionEvaluator(simulation.state, simulation.now).reservedStart())
        .hasValue(simulation.now + 2 * HOUR);
  }

  @Test
  void aJobWithAVeryLongLimitPassesNoReservation() throws InputException {
    reserveBehind("time=1h");

    simulation.waits("bo", "time=4d");
    simulation.starts("cy", "time=3d");
  }

  @Test
  void aJobWhoseStartIsUnknownTakesNoReservation() throws InputException {
    run("ana", HOUR, "cpus=2");
    simulation.starts("cy", "name=notebook");
    Job first = simulation.starts("ana", "cpus=6", "time=1h");
    Job next = simulation.waits("ana", "cpus=4", "time=2h");
    simulation.waits("bo", "cpus=8", "time=10m");
    simulation.after(60);
    simulation.end(first);

    assertThat(simulation.runs(next)).isTrue();
  }

  @Test
  void leavingOutTheLimitGainsNoTurn() throws InputException {
    run("ana", HOUR, "time=2h");
    Job limited = queue("ana", "cpus=8", "time=2h");
    queue("ana", "cpus=8", "memory=1G");
    simulation.pass();

    assertThat(simulation.runs(limited)).isTrue();
  }

  @Test
  void aNewJobDoesNotPassItsUsersJobOfHigherPriority() throws InputException {
    reserveBehind("time=1h");
    queue("bo", "cpus=6", "append=priority = 1");

    simulation.waits("bo", "time=2h");
  }

  @Test
  void aLittleMoreUseCostsNoReservation() throws InputException {
    simulation.starts("ana", "cpus=4", "time=1h");
    simulation.after(600);
    Job wide = simulation.waits("ana", "cpus=8", "time=1h");

    assertThat(simulation.reason(simulation.waits("bo", "time=2h"))).contains("could delay job");
    assertThat(simulation.reason(wide)).endsWith("it has the reservation");
  }

  /** HTCondor is told of room for all of its users, some of whom would be turned away. */
  @Test
  void whatADistantReservationKeepsIsNotOfferedToHtcondor() throws InputException {
    reserveBehind("time=1h");
    Headroom headroom = new Headroom(simulation.state, Origin.ANYWHERE, simulation.now);

    assertThat(headroom.roomsFor(Headroom.Submitter.ANYONE))
        .singleElement()
        .matches(room -> room.longestSeconds().orElseThrow() < HOUR);
  }

  @Test
  void aLighterUsersJobThatLacksRoomTakesTheReservation() throws InputException {
    Job wide = reserveBehind("time=1h");
    Job light = simulation.waits("bo", "cpus=6", "time=2h");

    assertThat(simulation.state.reservedFor()).hasValue(light.number());
    assertThat(simulation.state.hasReservation(wide.number())).isFalse();
  }

  @Test
  void aJobOfLowerPriorityTakesNoReservationBeforeItsUsersOthers() throws InputException {
    Job wide = reserveBehind("time=1h");
    queue("bo", "cpus=6", "append=priority = 1");
    queue("bo", "cpus=5", "time=2h");
    simulation.pass();

    assertThat(simulation.state.reservedFor()).hasValue(wide.number());
  }

  @ParameterizedTest
  @CsvSource({
    "time=16m, FAIR_SHARE = true",
    "name=unlimited, FAIR_SHARE = true",
    "time=1h, FAIR_SHARE_MAX_WAIT = 0",
    "time=1h, FAIR_SHARE = false",
    "time=1h, FAIR_SHARE_TAKES_RESERVATION = false"
  })
  void aReservationThatIsNearStuckOrOverdueIsKept(String limit, String knob) throws InputException {
    simulation = new Simulation(EIGHT, knob);
    Job wide = reserveBehind(limit);
    simulation.waits("bo", "time=2h");
    simulation.waits("bo", "cpus=6", "time=2h");
    simulation.pass();

    assertThat(simulation.state.allocations().claims()).hasSize(1);
    assertThat(simulation.state.reservedFor()).hasValue(wide.number());
    assertThat(simulation.reason(wide)).doesNotContain("unless");
  }

  @Test
  void aJobThatPassesTheFirstReservationStillHeedsTheOthers() throws InputException {
    simulation = new Simulation(EIGHT, "MACHINE_RESOURCE_Lic = 1");
    run("ana", HOUR, "cpus=2");
    simulation.starts("ana", "resource=lic=1", "time=30d");
    simulation.starts("ana", "cpus=4");
    simulation.after(60);
    simulation.waits("ana", "resource=lic=1");
    Job wide = simulation.waits("ana", "cpus=7");
    assertThat(simulation.state.hasReservation(wide.number())).isTrue();

    assertThat(simulation.reason(simulation.waits("bo", "cpus=3", "time=2h")))
        .contains("could delay job " + wide.number());
  }

  /** Every hour another user, who has used nothing, brings a job that outlasts the one before. */
  @ParameterizedTest
  @ValueSource(strings = {"cpus=1", "cpus=5"})
  void newUsersHoldUpAWideJobOnlyUntilItIsOverdue(String cpus) throws InputException {
    Job wide = reserveBehind("time=2h");
    for (int hour = 0; hour < 30 && simulation.state.backlog().has(wide.number()); hour++) {
      simulation.submit(simulation.job("user" + hour, Origin.ANYWHERE, cpus, "time=90m"));
      simulation.now += HOUR;
      simulation.state.allocations().claims().stream()
          .filter(claim -> EndTimes.of(claim) <= simulation.now)
          .forEach(claim -> simulation.end(claim.job()));
      assertThat(simulation.runs(wide) && hour < 23).isFalse();
    }

    assertThat(simulation.runs(wide)).isTrue();
  }
}
