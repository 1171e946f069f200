package allot.agent.pool;

import allot.agent.engine.Engine;
import allot.agent.health.Health;
import allot.agent.loop.EventLoop;
import allot.agent.loop.SerialExecutor;
import allot.agent.protocol.Message;
import allot.agent.state.PoolIdentity;
import allot.agent.state.StoredCheckpoint;
import allot.core.InputException;
import allot.core.Text;
import allot.core.job.ExitStatus;
import allot.core.pool.Checkpoint;
import allot.core.pool.Entry;
import allot.core.pool.EtcdKeys;
import allot.core.pool.LocalState;
import allot.core.pool.PoolSettings;
import allot.core.schedule.Drain;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The door to this package: an agent's part in a pool. It is used on the loop's thread. */
public final class Pool implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Pool.class);
  private static final long TICK_MILLIS = 250;
  private static final int TICKS_TO_A_REVIEW = 4;

  /**
   * What a pool needs of the agent.
   *
   * @param settings those in force, of which only the policy for defragmenting may change
   */
  public record Parts(
      EventLoop loop, Engine jobs, Health health, Supplier<PoolSettings> settings, Drains drains) {}

  /** Stores and applies this machine's drain. */
  public interface Drains {
    void begin(Drain drain, Consumer<Message> answer);

    void cancel(Consumer<Message> answer);
  }

  /** Carries out what an administrator has sent from another machine. */
  public interface Obedience {
    void obey(String by, Message command, Consumer<Message> answer);
  }

  /** The way to etcd, for workers. */
  record Reach(ChargeSynchronizer synchronizer, EtcdKeys keys) {
    Directory directory() throws IOException {
      return new Directory(synchronizer.store(), keys);
    }

    boolean isConnected() {
      return synchronizer.isConnected();
    }
  }

  private final Parts parts;
  private final PoolSettings settings;
  private final EtcdQuotaCheck gate;
  private final ChargeSynchronizer synchronizer;
  private final Reach reach;
  private final Publisher publisher;
  private final Defragmenter defragmenter;
  private final PoolHealth poolHealth;
  private final SerialExecutor questions;
  private final StoredCheckpoint checkpoints;
  private final SerialExecutor storing;
  private Checkpoint stored;
  private Obedience obedience = (by, command, answer) -> {};
  private boolean member;
  private long ticks;

  /** From now on, jobs under a cap wait for the pool. So this comes before any job is adopted. */
  public Pool(Parts parts, Path state) throws IOException {
    checkpoints = new StoredCheckpoint(state);
    stored = checkpoints.read();
    this.parts = parts;
    settings = parts.settings().get();
    EventLoop loop = parts.loop();
    gate = new EtcdQuotaCheck(loop, parts.jobs(), this::update);
    synchronizer =
        new ChargeSynchronizer(
            settings,
            PoolIdentity.of(state, parts.jobs().machine().host().hostname()),
            stored,
            new EtcdLibrary(),
            gate.standing(),
            new ChargeSynchronizer.Listener(
                news -> loop.post(() -> hear(news)), order -> loop.post(() -> take(order))));
    reach = new Reach(synchronizer, settings.keys());
    publisher = new Publisher(parts.jobs(), settings);
    defragmenter = new Defragmenter(parts, reach, settings.name(), publisher);
    poolHealth = new PoolHealth(settings, parts.health());
    questions = new SerialExecutor(loop);
    storing = new SerialExecutor(loop);
    parts.jobs().queue().usePool(gate);
    hear(Session.connecting(stored));
  }

  /** Connects. The books must be whole by now, since they take the place of what etcd has. */
  public void start(Obedience toOrders) {
    obedience = toOrders;
    gate.report();
    synchronizer.start();
    tick();
  }

  public String name() {
    return settings.name();
  }

  private void update(LongFunction<LocalState> standing) {
    synchronizer.update(standing);
  }

  private void hear(ChargeSynchronizer.News news) {
    if (!member) {
      publisher.startAfresh();
    }
    member = news.member();
    publisher.compress(news.outlook().upgraded());
    poolHealth.post(news);
    defragmenter.hear(news);
    gate.hear(news);
  }

  private void tick() {
    if (member) {
      defragmenter.tick();
    }
    Checkpoint latest = synchronizer.checkpoint();
    // A sync for each write would be dear, and an older revision shows a loss nearly as well.
    if (!latest.caps().equals(stored.caps()) || ticks % TICKS_TO_A_REVIEW == 0) {
      store(latest);
    }
    if (++ticks % TICKS_TO_A_REVIEW == 0) {
      gate.review();
      poolHealth.review();
    }
    parts.loop().after(TICK_MILLIS, this::tick);
  }

  private void store(Checkpoint latest) {
    if (!latest.equals(stored) && !storing.isBusy()) {
      stored = latest;
      storing.offload(
          () -> {
            checkpoints.write(latest);
            return true;
          },
          done -> {},
          error -> LOG.warn("cannot store the pool's caps: {}", error.getMessage()));
    }
  }

  private void take(Entry order) {
    parts
        .loop()
        .offload(
            () -> new CommandForwarder(reach.directory()).take(order),
            taken -> taken.ifPresent(this::carryOut),
            error -> LOG.warn("cannot take a command from the pool: {}", error.getMessage()));
  }

  private void carryOut(CommandForwarder.Taken taken) {
    LOG.info(
        "{} has sent `{}`", Text.printable(taken.by()), Text.printable(taken.command().kind()));
    obedience.obey(
        taken.by(),
        taken.command(),
        answer ->
            parts
                .loop()
                .offload(
                    () -> new CommandForwarder(reach.directory()).answer(taken, answer),
                    delivered -> {},
                    error -> LOG.warn("cannot answer a command: {}", error.getMessage())));
  }

  /** Begins a drain for the pool here, if the limit on such drains allows one. */
  public void makeRoom(Drain drain, Consumer<Message> answer) {
    defragmenter.makeRoom(drain, answer);
  }

  /** Work that needs etcd, and is done on a worker. */
  public interface Errand<T> {
    T run(PoolCommands commands) throws IOException, InputException;
  }

  /** For what any user may ask. These are done one at a time. */
  public <T> void read(Errand<T> errand, Consumer<T> done, Consumer<Message> refused) {
    questions.offload(() -> run(errand), done, error -> refused.accept(refusal(error)));
  }

  /** For an administrator's commands, which may have to wait for another machine. */
  public void command(Errand<Message> errand, Consumer<Message> answer) {
    parts.loop().offload(() -> run(errand), answer, error -> answer.accept(refusal(error)));
  }

  private <T> T run(Errand<T> errand) throws IOException, InputException {
    return errand.run(new PoolCommands(reach.directory()));
  }

  static Message refusal(Exception error) {
    if (error instanceof InputException) {
      return Message.refusal(ExitStatus.REFUSED, String.valueOf(error.getMessage()));
    }
    if (error instanceof IOException) {
      return Message.refusal(ExitStatus.REFUSED, "the pool has failed: " + error.getMessage());
    }
    LOG.error("a command for the pool met a bug", error);
    return Message.refusal(
        ExitStatus.REFUSED, "this is a bug in the agent, whose log has more: " + error);
  }

  @Override
  public void close() throws IOException {
    if (ticks > 0) {
      gate.report();
    }
    synchronizer.close();
    checkpoints.write(synchronizer.checkpoint());
  }
}
