package allot.cli.view;

import allot.agent.protocol.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** How many of the jobs that {@code allot wait} follows are in each state, or ended each way. */
public final class Progress {
  private static final String SUCCEEDED = "succeeded";
  private static final List<String> UNFINISHED = List.of("running", "waiting", "held");
  private static final int MOST_NAMED = 10;

  private final Map<String, Long> counts = new LinkedHashMap<>();
  private final Map<String, List<String>> jobs = new HashMap<>();

  public Progress(Message answer) {
    List<String> states = answer.all("state");
    for (int i = 0; i < states.size(); i++) {
      add(states.get(i), Long.parseLong(answer.all("count").get(i)), answer.all("jobs").get(i));
    }
    answer.all("other_running").forEach(job -> add("running", 1, job));
    answer.all("other_waiting").forEach(job -> add("waiting", 1, job));
  }

  public void add(String state, long count, String numbers) {
    counts.merge(state, count, Long::sum);
    List<String> named = jobs.computeIfAbsent(state, key -> new ArrayList<>());
    if (named.size() <= MOST_NAMED) {
      named.add(named.size() < MOST_NAMED ? numbers : "...");
    }
  }

  /** Jobs that a failure holds count as over, since only a user can move them on. */
  public boolean isOver() {
    return UNFINISHED.stream().noneMatch(counts::containsKey);
  }

  public boolean isEmpty() {
    return counts.isEmpty();
  }

  public boolean allSucceeded() {
    return counts.keySet().stream().allMatch(SUCCEEDED::equals);
  }

  private long total() {
    return counts.values().stream().mapToLong(Long::longValue).sum();
  }

  /** For a terminal, while they run. */
  public String line() {
    long over =
        total() - UNFINISHED.stream().mapToLong(state -> counts.getOrDefault(state, 0L)).sum();
    long failed = over - counts.getOrDefault(SUCCEEDED, 0L);
    StringBuilder line = new StringBuilder(over + " of " + total() + " done");
    if (failed > 0) {
      line.append(" (").append(failed).append(" failed)");
    }
    UNFINISHED.stream()
        .filter(counts::containsKey)
        .forEach(state -> line.append(", ").append(counts.get(state)).append(' ').append(state));
    return line.toString();
  }

  public List<String> summary() {
    if (isEmpty()) {
      return List.of("No jobs.");
    }
    if (total() == 1) {
      String state = counts.keySet().iterator().next();
      return List.of("job " + numbersOf(state) + ": " + state);
    }
    List<String> lines = new ArrayList<>();
    lines.add(total() + " jobs: " + counts.getOrDefault(SUCCEEDED, 0L) + " succeeded");
    counts.entrySet().stream()
        .filter(state -> !state.getKey().equals(SUCCEEDED))
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .forEach(
            state ->
                lines.add(
                    "  "
                        + state.getValue()
                        + " "
                        + state.getKey()
                        + ": "
                        + numbersOf(state.getKey())));
    return lines;
  }

  private String numbersOf(String state) {
    return String.join(" ", jobs.getOrDefault(state, List.of()));
  }
}
