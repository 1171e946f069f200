package allot.core.schedule;

import allot.core.slot.Claim;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Chooses which jobs to stop: the fewest that make room, and among as few the youngest, which have
 * least work to lose. The problem is NP-hard, so a search that grows too long gives way to a set
 * from which no job can be spared.
 */
final class Victims {
  static final Comparator<Claim> YOUNGEST =
      Comparator.comparingLong(Claim::startedAt)
          .thenComparingLong(claim -> claim.job().number())
          .reversed();

  private static final int MAX_TESTS = 1000;
  private static final int MAX_STEPS = 200_000;

  private final List<Claim> candidates;
  private final Predicate<List<Claim>> makesRoom;
  private final List<Claim> chosen = new ArrayList<>();

  /** By resource: what the chosen jobs have yet to free. */
  private final long[] lack;

  /** By resource and candidate: what it holds, and the most that it or a younger one holds. */
  private final long[][] held;

  private final long[][] most;
  private int tests;
  private int steps;

  private Victims(List<Claim> running, Map<String, Long> least, Predicate<List<Claim>> makesRoom) {
    this.candidates = running.stream().sorted(YOUNGEST).toList();
    this.makesRoom = makesRoom;
    List<String> resources =
        least.keySet().stream().filter(name -> least.getOrDefault(name, 0L) > 0).toList();
    lack = resources.stream().mapToLong(name -> least.getOrDefault(name, 0L)).toArray();
    held = new long[lack.length][candidates.size()];
    most = new long[lack.length][candidates.size()];
    for (int r = 0; r < lack.length; r++) {
      for (int i = 0; i < candidates.size(); i++) {
        held[r][i] = candidates.get(i).share().thousandthsOf(resources.get(r));
        most[r][i] = Math.max(held[r][i], i == 0 ? 0 : most[r][i - 1]);
      }
    }
  }

  /**
   * Empty if even all of them would not make room.
   *
   * @param least thousandths of each resource that must be freed, which only shortens the search
   */
  static Optional<List<Claim>> choose(
      List<Claim> running, Map<String, Long> least, Predicate<List<Claim>> makesRoom) {
    Victims search = new Victims(running, least, makesRoom);
    // One job is usually enough, and that is quicker to try than all of them together.
    if (search.findOfSize(0, 1)) {
      return Optional.of(search.chosen);
    }
    if (!makesRoom.test(running)) {
      return Optional.empty();
    }
    return Optional.of(
        search.findOfSize(2, running.size()) ? search.chosen : search.spareGreedily());
  }

  private boolean findOfSize(int from, int to) {
    for (int count = from; count <= Math.min(to, candidates.size()) && !isSpent(); count++) {
      if (extend(count, candidates.size())) {
        return true;
      }
    }
    return false;
  }

  /** Adds so many of the youngest {@code among}, keeping the oldest of them as young as it can. */
  private boolean extend(int count, int among) {
    for (int r = 0; r < lack.length; r++) {
      if (lack[r] > (count == 0 ? 0 : count * most[r][among - 1])) {
        return false;
      }
    }
    if (count == 0) {
      tests++;
      return makesRoom.test(chosen);
    }
    for (int oldest = count - 1; oldest < among && !isSpent(); oldest++) {
      steps++;
      chosen.add(candidates.get(oldest));
      addToLack(-1, oldest);
      if (extend(count - 1, oldest)) {
        return true;
      }
      addToLack(1, oldest);
      chosen.remove(chosen.size() - 1);
    }
    return false;
  }

  private void addToLack(int sign, int candidate) {
    for (int r = 0; r < lack.length; r++) {
      lack[r] += sign * held[r][candidate];
    }
  }

  private boolean isSpent() {
    return tests >= MAX_TESTS || steps >= MAX_STEPS;
  }

  /** Spares the jobs that would free least first, and of those the oldest. */
  private List<Claim> spareGreedily() {
    List<Integer> order = new ArrayList<>();
    for (int i = candidates.size() - 1; i >= 0; i--) {
      order.add(i);
    }
    order.sort(Comparator.comparingDouble(this::partOfLack));
    List<Claim> victims = new ArrayList<>(candidates);
    for (int i : order) {
      victims.remove(candidates.get(i));
      if (!makesRoom.test(victims)) {
        victims.add(candidates.get(i));
      }
    }
    return victims;
  }

  private double partOfLack(int candidate) {
    double part = 0;
    for (int r = 0; r < lack.length; r++) {
      part += Math.min(1, (double) held[r][candidate] / lack[r]);
    }
    return part;
  }
}
