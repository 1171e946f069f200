package allot.cli.view;

import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;

/** One frame of {@code allot top}: a pure function of the agent's ads and the screen's size. */
public final class TopScreen {
  public static final int ANY_HEIGHT = 1 << 30;
  private static final int WAITING = 1;

  /** The lines of cores and cards are cut down if they would leave jobs fewer rows than this. */
  private static final int ROWS_FOR_JOBS = 12;

  /**
   * What the agent last said.
   *
   * @param trouble why there is nothing newer, or empty
   */
  public record State(AdView agent, List<AdView> slots, List<AdView> jobs, String trouble) {
    public State staleBecause(String why) {
      return new State(agent, slots, jobs, why);
    }
  }

  private TopScreen() {}

  /** At most {@code height} lines, none wider than {@code width} or with a control character. */
  public static List<String> render(State state, int width, int height, ZoneId zone) {
    List<RunningJob> running = RunningJob.all(state.slots(), state.jobs());
    List<AdView> waiting =
        state.jobs().stream().filter(job -> job.number("JobStatus") == WAITING).toList();
    List<AdView> cards = state.agent().ads("Cards");
    TopJobs jobs = new TopJobs(cards, width);
    List<RunningJob> outermost = running.stream().filter(job -> !job.isSubJob()).toList();
    TopMachine machine = new TopMachine(state.slots(), outermost, cards, width);

    List<String> lines =
        heading(
            state, running.size(), waiting.stream().mapToLong(ArrayRows::count).sum(), width, zone);
    lines.addAll(machine.resources());
    int forRunning = running.isEmpty() ? 0 : running.size() + 2;
    int forWaiting = waiting.isEmpty() ? 0 : jobs.waiting(waiting, height).size() + 1;
    int room = height - lines.size() - Math.min(ROWS_FOR_JOBS, forRunning + forWaiting);
    lines.addAll(coresAndCards(machine, room));

    int left = height - lines.size();
    // Each list may have half, and whatever the other does not need.
    addPart(jobs.running(running, Math.max(left / 2, left - forWaiting) - 1), lines);
    addPart(jobs.waiting(waiting, height - lines.size() - 1), lines);
    return lines.stream().limit(height).map(line -> Cells.fit(line, width)).toList();
  }

  private static List<String> heading(
      State state, int running, long waiting, int width, ZoneId zone) {
    String host = state.slots().isEmpty() ? "" : state.slots().get(0).text("Machine");
    String time =
        Instant.ofEpochSecond(state.agent().nowSeconds())
            .atZone(zone)
            .format(DateTimeFormatter.ISO_LOCAL_TIME);
    String rest = "  " + time + "  " + running + " running, " + waiting + " waiting";
    List<String> lines = new ArrayList<>();
    lines.add(Cells.fit(host, Math.max(4, width - rest.length())) + rest);
    if (!state.trouble().isEmpty()) {
      lines.addAll(Cells.wrap("NOT LIVE: " + state.trouble() + "; trying again", width, 2));
    }
    state.slots().stream()
        .filter(slot -> slot.isTrue("Draining"))
        .findFirst()
        .ifPresent(slot -> lines.add("Draining: " + slot.text("DrainReason")));
    if (!state.agent().texts("Faults").isEmpty()) {
      lines.add("The agent has faults: see allot doctor");
    }
    return lines;
  }

  private static List<String> coresAndCards(TopMachine machine, int rows) {
    List<String> cores = machine.cores();
    List<String> cards = machine.cardLines();
    if (cores.size() + cards.size() > rows) {
      cards = machine.cardsInBrief();
    }
    List<String> lines = new ArrayList<>(cores.size() + cards.size() > rows ? List.of() : cores);
    lines.addAll(cards.size() > rows ? List.of() : cards);
    return lines;
  }

  private static void addPart(List<String> part, List<String> lines) {
    if (!part.isEmpty()) {
      lines.add("");
      lines.addAll(part);
    }
  }
}
