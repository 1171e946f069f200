package allot.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.InputException;
import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.job.Preemptible;
import allot.core.resource.Amounts;
import allot.core.schedule.Preemption.Condition;
import allot.core.slot.Claim;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class PreemptionPropertiesTest {
  private static final int CPUS = 12;
  private static final int GRACE = 4;
  private static final int SECONDS = 70;

  private static List<Claim> randomClaims(Random random, int count) throws InputException {
    Node node = new Node("NUM_CPUS = 999");
    List<Claim> claims = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      String memory = "memory=" + (1 + random.nextInt(4)) + "G";
      claims.add(node.start("cpus=" + (1 + random.nextInt(4)), memory).since(random.nextInt(5)));
    }
    claims.sort(Victims.YOUNGEST);
    return claims;
  }

  private static Predicate<List<Claim>> frees(Map<String, Long> lack) {
    return jobs -> lack.keySet().stream().allMatch(name -> sum(jobs, name) >= lack.get(name));
  }

  private static long sum(List<Claim> jobs, String resource) {
    return jobs.stream().mapToLong(job -> job.share().thousandthsOf(resource)).sum();
  }

  private static Map<String, Long> randomLack(Random random, int jobs) {
    long memory = random.nextInt(3 * jobs) * 1024_000L;
    return Map.of(Amounts.CPUS, random.nextInt(3 * jobs) * 1000L, Amounts.MEMORY, memory);
  }

  /** With a bit for each job and the oldest highest, the least number is the youngest set. */
  @Property(tries = 100, seed = "1")
  void theVictimsAreTheFewestAndThenTheYoungestOfAllSets(@ForAll long seed) throws InputException {
    Random random = new Random(seed);
    List<Claim> jobs = randomClaims(random, 1 + random.nextInt(9));
    Map<String, Long> lack = randomLack(random, jobs.size());
    List<Claim> best = null;
    for (int bits = 0; bits < 1 << jobs.size(); bits++) {
      int set = bits;
      List<Claim> some =
          IntStream.range(0, jobs.size())
              .filter(i -> (set >> i & 1) > 0)
              .mapToObj(jobs::get)
              .toList();
      best = frees(lack).test(some) && (best == null || some.size() < best.size()) ? some : best;
    }
    List<Claim> chosen =
        Victims.choose(jobs, random.nextBoolean() ? lack : Map.of(), frees(lack))
            .map(found -> found.stream().sorted(Victims.YOUNGEST).toList())
            .orElse(null);
    assertThat(chosen).isEqualTo(best);
  }

  @Property(tries = 4, seed = "2")
  void amongVeryManyNoVictimCouldBeSpared(@ForAll long seed) throws InputException {
    Random random = new Random(seed);
    List<Claim> jobs = randomClaims(random, 60);
    Map<String, Long> lack = randomLack(random, 30);
    List<Claim> chosen = Victims.choose(jobs, Map.of(), frees(lack)).orElseThrow();
    assertThat(frees(lack)).accepts(chosen);
    for (Claim spared : chosen) {
      assertThat(frees(lack)).rejects(chosen.stream().filter(job -> job != spared).toList());
    }
  }

  @Property(tries = 4, seed = "3")
  void withNoGraceOrdinaryJobsStartAsIfNothingWereLent(@ForAll long seed) throws InputException {
    Map<Long, Long> alone = new Workload(0).run(seed, false);
    assertThat(new Workload(0).run(seed, true)).isEqualTo(alone).hasSizeGreaterThan(5);
  }

  @Property(tries = 4, seed = "4")
  void aNominatedJobStartsWithinTheGraceAndNothingIsGrantedTwice(@ForAll long seed)
      throws InputException {
    Workload workload = new Workload(GRACE);
    Map<Long, Long> starts = workload.run(seed, true);
    assertThat(workload.nominated).isNotEmpty();
    workload.nominated.forEach((job, at) -> assertThat(starts.get(job)).isBetween(at, at + GRACE));
  }

  /** A stream of jobs, of which half are preemptible; victims take any part of their grace. */
  private static final class Workload {
    final Map<Long, Long> nominated = new HashMap<>();
    private final Simulation node;
    private final int grace;
    private final Map<Long, Long> runTimes = new HashMap<>();
    private final Map<Long, Long> ends = new TreeMap<>();
    private final Map<Long, Condition> leaving = new HashMap<>();
    private final Map<Long, Long> starts = new HashMap<>();
    private final Random victims = new Random(0);

    Workload(int grace) throws InputException {
      this.grace = grace;
      node =
          new Simulation(
              "NUM_CPUS = " + CPUS,
              "MACHINE_RESOURCE_GPUs = a, b, c, d",
              "USER_CPUS_QUOTA = 8",
              "PREEMPTIBLE_OVER_QUOTA = true",
              "BACKFILL_SHORT_JOB = 5");
    }

    /** Returns when each ordinary job started. */
    Map<Long, Long> run(long seed, boolean lending) throws InputException {
      Random random = new Random(seed);
      for (int second = 0; second < SECONDS + GRACE; second++) {
        node.now++;
        settle();
        boolean lent = random.nextBoolean();
        long runTime = 1 + random.nextInt(20);
        Job job =
            node.job(
                "user" + random.nextInt(3),
                Origin.ANYWHERE,
                "cpus=" + (1 + random.nextInt(random.nextBoolean() ? 2 : 8)),
                "gpus=" + random.nextInt(2) * random.nextInt(4),
                "time=" + (random.nextBoolean() ? runTime : 9999),
                "preemptible=" + (lent ? "yes" : "no"));
        if (random.nextInt(3) > 0 && (lending || !lent) && second < SECONDS) {
          runTimes.put(job.number(), runTime);
          node.submit(job);
          follow();
        }
        settle();
      }
      nominated.values().removeIf(at -> at > node.now - grace);
      return starts;
    }

    private void settle() {
      do {
        for (long job :
            ends.keySet().stream().filter(each -> ends.get(each) <= node.now).toList()) {
          ends.remove(job);
          leaving.remove(job);
          node.state = node.state.without(job, node.now);
        }
        node.state = node.state.observing(leaving);
        node.pass();
        follow();
      } while (ends.containsValue(node.now));
    }

    private void follow() {
      for (Claim claim : node.started) {
        ends.put(claim.job().number(), node.now + runTimes.get(claim.job().number()));
        if (!Preemptible.is(claim.job())) {
          starts.put(claim.job().number(), node.now);
        }
      }
      node.started.clear();
      for (Preemption.Nomination nomination : node.state.preemption().nominations()) {
        nominated.putIfAbsent(nomination.job(), node.now);
        for (long victim : nomination.victims()) {
          assertThat(Preemptible.is(node.state.allocations().claimOf(victim).job())).isTrue();
          if (leaving.put(victim, Condition.LEAVING) == null) {
            ends.merge(victim, node.now + victims.nextInt(grace + 1), Math::min);
          }
        }
      }
      List<Claim> running = List.copyOf(node.state.allocations().claims());
      assertThat(sum(running, Amounts.CPUS)).isLessThanOrEqualTo(CPUS * 1000);
      assertThat(running.stream().flatMap(job -> job.share().idsOf("GPUs").stream()))
          .doesNotHaveDuplicates();
    }
  }
}
