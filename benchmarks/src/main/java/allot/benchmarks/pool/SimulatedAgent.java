package allot.benchmarks.pool;

import allot.agent.pool.ChargeSynchronizer;
import allot.agent.pool.PoolStatus;
import allot.core.pool.Checkpoint;
import allot.core.pool.LocalState;
import allot.core.pool.PoolSettings;
import allot.core.pool.RemoteState;
import allot.etcd.JetcdConnector;
import java.io.Closeable;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** The real bookkeeper on a connection of its own, with a job always waiting and no processes. */
final class SimulatedAgent implements Closeable {
  private static final String METER = "quota";
  private static final Map<String, Long> ONE_JOB = Map.of(METER, 1000L);

  private final Load load;
  private final Tally tally;
  private final ScheduledExecutorService clock;
  private final ChargeSynchronizer synchronizer;
  private final CompletableFuture<Boolean> joined = new CompletableFuture<>();
  private PoolStatus status = PoolStatus.disconnected(RemoteState.NONE, "new");
  private Stage stage = Stage.RESTING;
  private boolean inLine;
  private boolean retired;
  private long ask;
  private long askedAt;

  private enum Stage {
    RESTING,
    WAITING,
    ASKING,
    RUNNING
  }

  /**
   * What each agent does, over and over.
   *
   * @param jobs how many fit in the quota
   * @param restMillis the mean time between a job's end and the next request
   */
  record Load(String name, int agents, long jobs, long runMillis, long restMillis) {}

  SimulatedAgent(PoolSettings settings, Load load, Tally tally, ScheduledExecutorService clock) {
    this.load = load;
    this.tally = tally;
    this.clock = clock;
    LocalState first = localStateOf(load, Stage.RESTING, 0, false);
    this.synchronizer =
        new ChargeSynchronizer(
            settings,
            settings.name(),
            Checkpoint.NONE,
            new JetcdConnector(),
            weight -> first,
            new ChargeSynchronizer.Listener(this::onStatus, order -> {}));
  }

  void join() {
    synchronizer.start();
    joined.orTimeout(2, TimeUnit.MINUTES).join();
  }

  synchronized void rest() {
    enter(Stage.RESTING);
    later(ThreadLocalRandom.current().nextLong(2 * load.restMillis() + 1), this::request);
  }

  private synchronized void request() {
    stage = Stage.WAITING;
    askIfRoom();
  }

  /** Asks for nothing more, so that the agents can leave without contending. */
  synchronized void retire() {
    retired = true;
  }

  /** An agent looks once a second for jobs that only the pool holds back. */
  synchronized void review() {
    if (stage == Stage.WAITING && !inLine) {
      inLine = true;
      enter(stage);
    }
  }

  private void askIfRoom() {
    boolean room = status.remote().takenOf(METER) < load.jobs() * 1000;
    if (stage == Stage.WAITING && status.outage() == null && room && !retired) {
      ask++;
      askedAt = System.nanoTime();
      enter(Stage.ASKING);
    }
  }

  private synchronized void onStatus(PoolStatus latest) {
    status = latest;
    if (latest.member()) {
      joined.complete(true);
    }
    Boolean answer = latest.outage() == null ? latest.answers().get(ask) : Boolean.FALSE;
    if (stage == Stage.ASKING && answer != null) {
      if (answer) {
        tally.started(System.nanoTime() - askedAt);
        inLine = false;
        later(load.runMillis(), this::end);
      }
      enter(answer ? Stage.RUNNING : Stage.WAITING);
    }
    askIfRoom();
  }

  private void end() {
    tally.ended();
    rest();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // a failure shows as an agent that gets no grants
  private void later(long millis, Runnable action) {
    clock.schedule(action, millis, TimeUnit.MILLISECONDS);
  }

  private void enter(Stage next) {
    stage = next;
    LocalState localState = localStateOf(load, stage, ask, inLine);
    synchronizer.update(weight -> localState);
  }

  private static LocalState localStateOf(Load load, Stage stage, long ask, boolean inLine) {
    return new LocalState(
        1000,
        stage == Stage.RUNNING ? ONE_JOB : Map.of(),
        stage == Stage.ASKING ? List.of(new LocalState.Ask(ask, ONE_JOB)) : List.of(),
        inLine ? ONE_JOB : Map.of(),
        Set.of(METER),
        meter -> OptionalLong.of(load.jobs() * 1000));
  }

  @Override
  public void close() {
    synchronizer.close();
  }
}
