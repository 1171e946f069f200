package allot.cli;

import allot.cli.client.AgentAddress;
import allot.cli.client.AgentClient;
import allot.cli.client.NoAgentException;
import allot.cli.client.Query;
import allot.cli.view.TopScreen;
import allot.core.InputException;
import allot.linux.terminal.Terminal;
import java.io.IOException;
import java.time.Duration;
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
final class TopCommand extends AgentCall {
  private static final Duration PATIENCE = Duration.ofSeconds(15);
  private static final int PRINTED_COLUMNS = 120;
  private static final double SHORTEST_INTERVAL = 0.2;
  private static final double LONGEST_INTERVAL = 3600;

  /** A long queue is dear to list, so it rests at least this many times as long as that took. */
  private static final long IDLE_PARTS = 4;

  private enum Event {
    NEWS,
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
  public Integer call() throws IOException, InputException, InterruptedException {
    if (!(interval >= SHORTEST_INTERVAL && interval <= LONGEST_INTERVAL)) {
      throw new InputException("--interval must be from 0.2 to 3600 seconds");
    }
    AgentClient.find().askOrStart(Query.AGENT.message());
    AgentClient agent = new AgentClient(AgentAddress.fromWrapper(), PATIENCE);
    state = look(agent);
    Optional<Terminal> opened = once ? Optional.empty() : Terminal.open(System.out);
    if (opened.isEmpty()) {
      String columns = String.valueOf(System.getenv("COLUMNS"));
      int width = columns.matches("[1-9][0-9]{0,3}") ? Integer.parseInt(columns) : PRINTED_COLUMNS;
      print(TopScreen.render(state, width, TopScreen.ANY_HEIGHT, ZoneId.systemDefault()));
      return 0;
    }
    try (Terminal terminal = opened.get()) {
      Terminal.onResize(() -> events.add(Event.RESIZE));
      inBackground(() -> awaitQuit(terminal));
      inBackground(() -> follow(agent));
      Terminal.Size size = terminal.size();
      for (Event event = Event.NEWS; event != Event.QUIT; event = events.take()) {
        size = event == Event.RESIZE ? terminal.size() : size;
        terminal.draw(
            TopScreen.render(state, size.columns(), size.rows(), ZoneId.systemDefault()), size);
      }
    }
    return 0;
  }

  private static TopScreen.State look(AgentClient agent) throws IOException {
    return new TopScreen.State(
        views(Query.AGENT, agent.ask(Query.AGENT.message())).get(0),
        views(Query.SLOTS, agent.ask(Query.SLOTS.message())),
        views(Query.JOBS, agent.ask(Query.JOBS.message())),
        "");
  }

  /** On a thread of its own, so that an agent that hangs cannot hold up q or a resize. */
  private void follow(AgentClient agent) {
    long took = 0;
    while (true) {
      LockSupport.parkNanos(Math.max((long) (interval * 1e9), IDLE_PARTS * took));
      long began = System.nanoTime();
      try {
        state = look(agent);
        took = System.nanoTime() - began;
      } catch (IOException e) {
        String why = e instanceof NoAgentException ? "no agent is running" : Complaints.describe(e);
        state = state.staleBecause(why);
        took = 0;
      }
      events.add(Event.NEWS);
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
