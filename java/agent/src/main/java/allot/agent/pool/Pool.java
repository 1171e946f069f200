package allot.agent.pool;

import allot.agent.calendar.CalendarCommands;
import allot.agent.config.LiveConfig;
import allot.agent.engine.Engine;
import allot.agent.loop.Errors;
import allot.agent.loop.EventLoop;
import allot.agent.loop.SerialExecutor;
import allot.agent.protocol.Message;
import allot.agent.state.PoolIdentity;
import allot.agent.state.StoredCheckpoint;
import allot.core.InputException;
import allot.core.Text;
import allot.core.pool.Checkpoint;
import allot.core.pool.Entry;
import allot.core.pool.LocalState;
import allot.core.pool.PoolSettings;
import allot.core.schedule.Drain;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An agent's membership of a pool. It is used on the loop's thread. */
public final class Pool implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Pool.class);
  private static final long TICK_MILLIS = 250;
  private static final int TICKS_TO_A_REVIEW = 4;

  /** Carries out what an administrator has sent from another machine. */
  public interface CommandHandler {
    void handle(String by, Message command, Consumer<Message> answer);
  }

  private final EventLoop loop;
  private final PoolSettings settings;
  private final EtcdQuotaCheck quotaCheck;
  private final ChargeSynchronizer synchronizer;

  private final Publisher publisher;
  private final Defragmenter defragmenter;
  private final PoolHealth poolHealth;
  private final SerialExecutor queries;
  private final StoredCheckpoint checkpoints;
  private final SerialExecutor checkpointWrites;
  private Checkpoint stored;
  private CommandHandler handler = (by, command, answer) -> {};
  private boolean member;
  private long ticks;

  /** From now on, jobs under a cap wait for the pool. So this comes before any job is adopted. */
  public Pool(Engine jobs, LiveConfig liveConfig, CalendarCommands calendar, Path state)
      throws IOException {
    checkpoints = new StoredCheckpoint(state);
    stored = checkpoints.read();

    settings = liveConfig.setup().pool();
    loop = jobs.services().loop();
    quotaCheck = new EtcdQuotaCheck(jobs, this::update);
    synchronizer =
        new ChargeSynchronizer(
            settings,
            PoolIdentity.of(state, jobs.machine().host().hostname()),
            stored,
            new EtcdLibrary(),
            quotaCheck.localState(),
            new ChargeSynchronizer.Listener(
                status -> loop.post(() -> onStatus(status)),
                command -> loop.post(() -> take(command))));

    publisher = new Publisher(jobs, settings);
    defragmenter = new Defragmenter(jobs, liveConfig, calendar, synchronizer, publisher);
    poolHealth = new PoolHealth(settings, jobs.services().health());
    queries = new SerialExecutor(loop);
    checkpointWrites = new SerialExecutor(loop);
    jobs.queue().usePool(quotaCheck);
    onStatus(PoolStatus.connecting(stored));
  }

  /** Connects. Every job must have been adopted, since their charges replace those in etcd. */
  public void start(CommandHandler commandHandler) {
    handler = commandHandler;
    quotaCheck.report();
    synchronizer.start();
    tick();
  }

  public String name() {
    return settings.name();
  }

  private void update(LongFunction<LocalState> localState) {
    synchronizer.update(localState);
  }

  private void onStatus(PoolStatus status) {
    if (!member) {
      publisher.invalidate();
    }
    member = status.member();
    publisher.compress(status.remote().upgraded());
    poolHealth.update(status);
    defragmenter.update(status);
    quotaCheck.update(status);
  }

  private void tick() {
    if (member) {
      defragmenter.tick();
    }
    Checkpoint latest = synchronizer.checkpoint();
    // A sync for each write would be costly, and an older revision shows a loss nearly as well.
    if (!latest.caps().equals(stored.caps()) || ticks % TICKS_TO_A_REVIEW == 0) {
      store(latest);
    }
    if (++ticks % TICKS_TO_A_REVIEW == 0) {
      quotaCheck.review();
      poolHealth.review();
    }
    loop.after(TICK_MILLIS, this::tick);
  }

  private void store(Checkpoint latest) {
    if (!latest.equals(stored) && !checkpointWrites.isBusy()) {
      stored = latest;
      checkpointWrites.run("cannot store the pool's caps", () -> checkpoints.write(latest));
    }
  }

  private void take(Entry command) {
    loop.offload(
        () -> new CommandForwarder(synchronizer.directory()).take(command),
        taken -> taken.ifPresent(this::carryOut),
        error -> LOG.warn("cannot take a command from the pool: {}", Errors.describe(error)));
  }

  private void carryOut(CommandForwarder.Taken taken) {
    LOG.info(
        "{} has sent `{}`", Text.printable(taken.by()), Text.printable(taken.command().kind()));
    handler.handle(
        taken.by(),
        taken.command(),
        answer ->
            loop.offload(
                () -> new CommandForwarder(synchronizer.directory()).answer(taken, answer),
                delivered -> {},
                error -> LOG.warn("cannot answer a command: {}", Errors.describe(error))));
  }

  /** Begins a drain for the pool here, if the limit on such drains allows one. */
  public void makeRoom(Drain drain, Consumer<Message> answer) {
    defragmenter.makeRoom(drain, answer);
  }

  /** Work that needs etcd, and is done on a worker. */
  public interface Task<T> {
    T run(PoolCommands commands) throws IOException, InputException;
  }

  /** For what any user may ask. These are done one at a time. */
  public <T> void read(Task<T> task, Consumer<T> done, Consumer<Message> refused) {
    queries.offload(() -> run(task), done, error -> refused.accept(refusal(error)));
  }

  /** For an administrator's commands, which may have to wait for another machine. */
  public void command(Task<Message> task, Consumer<Message> answer) {
    loop.offload(() -> run(task), answer, error -> answer.accept(refusal(error)));
  }

  private <T> T run(Task<T> task) throws IOException, InputException {
    return task.run(new PoolCommands(synchronizer.directory()));
  }

  static Message refusal(Exception error) {
    if (error instanceof InputException) {
      return Message.refusal(String.valueOf(error.getMessage()));
    }
    if (error instanceof IOException) {
      return Message.refusal("the pool has failed: " + error.getMessage());
    }
    LOG.error("a command for the pool met a bug", error);
    return Message.refusal("this is a bug in the agent, whose log has more: " + error);
  }

  @Override
  public void close() throws IOException {
    if (ticks > 0) {
      quotaCheck.report();
    }
    synchronizer.close();
    checkpoints.write(synchronizer.checkpoint());
  }
}
