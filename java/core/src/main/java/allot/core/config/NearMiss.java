package allot.core.config;

import java.util.Collection;
import java.util.Optional;

/** Finds the name that someone probably meant. */
public final class NearMiss {
  private NearMiss() {}

  /** The closest candidate within one slip of the keyboard, or two for a long name. */
  public static Optional<String> among(Collection<String> candidates, String name) {
    String typed = Words.upper(name);
    int least = typed.length() < 8 ? 2 : 3;
    String best = null;
    for (String candidate : candidates) {
      if (Math.abs(candidate.length() - typed.length()) < least && typed.length() <= 100) {
        int distance = distance(typed, Words.upper(candidate));
        if (distance > 0 && distance < least) {
          least = distance;
          best = candidate;
        }
      }
    }
    return Optional.ofNullable(best);
  }

  /** Such as {@code did you mean Memory?}. */
  public static Optional<String> suggestion(Collection<String> candidates, String name) {
    return among(candidates, name).map(near -> "did you mean " + near + "?");
  }

  /** Insertions, deletions, replacements and swaps of neighbours. */
  private static int distance(String a, String b) {
    int[][] cost = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i <= a.length(); i++) {
      for (int j = 0; j <= b.length(); j++) {
        if (i == 0 || j == 0) {
          cost[i][j] = i + j;
          continue;
        }
        int replace = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        cost[i][j] = Math.min(replace, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
      }
    }
    return cost[a.length()][b.length()];
  }
}
