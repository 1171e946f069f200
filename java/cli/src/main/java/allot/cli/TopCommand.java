package allot.cli;

import allot.cli.client.AgentClient;
import allot.cli.client.NoAgentException;
import allot.cli.client.Query;
import allot.cli.view.TopScreen;
import allot.core.InputException;
import allot.core.knob.Variable;
import allot.linux.terminal.Terminal;
import java.io.IOException;
import java.time.ZoneId;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    customSynopsis = "allot top [--interval SECONDS] [--once]",
    description =
        "Shows, live, who holds which cores, memory and cards, how much of it they use, and who"
            + " waits and why. q quits. If the output is not a terminal, it prints one frame.")
final class TopCommand extends BaseCommand {
  private static final int PRINTED_COLUMNS = 120;
  private static final double SHORTEST_INTERVAL = 0.2;
  private static final double LONGEST_INTERVAL = 3600;

  /**
   * A long queue is slow to list, so the next update waits this many times as long as that took.
   */
  private static final long PAUSE_FACTOR = 4;

  private enum Event {
    UPDATE,
    RESIZE,
    QUIT
  }

  @Option(
      names = {"--interval", "-d"},
      paramLabel = "SECONDS",
      description = "The time between updates; 2 by default.")
  private double interval = 2;

  @Option(names = "--once", description = "Print one frame, even on a terminal.")
  private boolean once;

  private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();

  @SuppressWarnings("NullAway.Init") // set before anything is drawn
  private volatile TopScreen.State state;

  @Override
  int call() throws IOException, InputException, InterruptedException {
    if (!(interval >= SHORTEST_INTERVAL && interval <= LONGEST_INTERVAL)) {
      throw new InputException("--interval must be from 0.2 to 3600 seconds");
    }
    AgentClient.find().askOrStart(Query.AGENT.message());
    AgentClient agent = AgentClient.find().withShortTimeout();
    state = fetch(agent);
    Optional<Terminal> opened = once ? Optional.empty() : Terminal.open(System.out);
    if (opened.isEmpty()) {
      String columns = String.valueOf(System.getenv(Variable.COLUMNS.key()));
      int width = columns.matches("[1-9][0-9]{0,3}") ? Integer.parseInt(columns) : PRINTED_COLUMNS;
      print(TopScreen.render(state, width, TopScreen.ANY_HEIGHT, ZoneId.systemDefault()));
      return 0;
    }
    try (Terminal terminal = opened.get()) {
      Terminal.onResize(() -> events.add(Event.RESIZE));
      inBackground(() -> awaitQuit(terminal));
      inBackground(() -> follow(agent));
      Terminal.Size size = terminal.size();
      for (Event event = Event.UPDATE; event != Event.QUIT; event = events.take()) {
        size = event == Event.RESIZE ? terminal.size() : size;
        terminal.draw(
            TopScreen.render(state, size.columns(), size.rows(), ZoneId.systemDefault()), size);
      }
    }
    return 0;
  }

  private static TopScreen.State fetch(AgentClient agent) throws IOException {
    return new TopScreen.State(
        Query.AGENT.ads(agent.ask(Query.AGENT.freshMessage())).get(0),
        agent.ask(Query.SLOTS),
        agent.ask(Query.JOBS),
        "");
  }

  /** On a thread of its own, so that an agent that hangs cannot hold up q or a resize. */
  private void follow(AgentClient agent) {
    long took = 0;
    while (true) {
      LockSupport.parkNanos(Math.max((long) (interval * 1e9), PAUSE_FACTOR * took));
      long began = System.nanoTime();
      try {
        state = fetch(agent);
        took = System.nanoTime() - began;
      } catch (IOException e) {
        String why = e instanceof NoAgentException ? "no agent is running" : Complaints.describe(e);
        state = state.staleBecause(why);
        took = 0;
      }
      events.add(Event.UPDATE);
    }
  }

  private void awaitQuit(Terminal terminal) {
    int key;
    do {
      key = terminal.readKey();
    } while (key >= 0 && key != 'q' && key != 'Q');
    events.add(Event.QUIT);
  }

  private static void inBackground(Runnable work) {
    Thread thread = new Thread(work);
    thread.setDaemon(true);
    thread.start();
  }
}
