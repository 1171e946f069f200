package allot.agent.pool;

import allot.agent.calendar.CalendarCommands;
import allot.agent.config.LiveConfig;
import allot.agent.engine.Engine;
import allot.agent.loop.Errors;
import allot.agent.loop.SerialExecutor;
import allot.agent.protocol.Message;
import allot.core.InputException;
import allot.core.job.ExitStatus;
import allot.core.pool.Advert;
import allot.core.pool.Defrag;
import allot.core.pool.DrainList;
import allot.core.pool.Shape;
import allot.core.schedule.Drain;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Drains this machine when the pool's policy chooses it, or an administrator asks for room. It is
 * on the {@link DrainList} from before such a drain begins until its new shape has been published.
 */
final class Defragmenter {
  private static final Logger LOG = LoggerFactory.getLogger(Defragmenter.class);

  /** A drain's reason is stored with it, and so shows after a restart whose drain it is. */
  private static final String BY_POLICY = "defragmenting the pool";

  private static final String ON_DEMAND = "making room in the pool";

  private static final long BACKOFF_MILLIS = 3000;

  private final Engine jobs;
  private final LiveConfig liveConfig;
  private final CalendarCommands calendar;
  private final ChargeSynchronizer synchronizer;
  private final String name;
  private final Publisher publisher;
  private final SerialExecutor executor;
  private boolean mayBeListed = true;

  /** After a disconnection etcd may have lost the list, or this machine may have been forgotten. */
  private boolean rejoined;

  private @Nullable String outage;
  private int changing;
  private long lastRound;
  private @Nullable Defrag lastPolicy;

  /**
   * What a step found.
   *
   * @param cpus to drain for, if this machine has been chosen
   */
  private record Found(boolean whole, boolean listed, OptionalLong cpus) {}

  Defragmenter(
      Engine jobs,
      LiveConfig liveConfig,
      CalendarCommands calendar,
      ChargeSynchronizer synchronizer,
      Publisher publisher) {
    this.jobs = jobs;
    this.liveConfig = liveConfig;
    this.calendar = calendar;
    this.synchronizer = synchronizer;
    this.name = liveConfig.setup().pool().name();
    this.publisher = publisher;
    this.executor = new SerialExecutor(jobs.services().loop());
    this.lastRound = liveConfig.setup().pool().defrag().roundMillis(now());
  }

  /** No drain begins in an outage, since others may have yet to put themselves back on the list. */
  void update(PoolStatus status) {
    rejoined |= !status.member();
    outage = status.outage();
  }

  private Optional<Drain> drain() {
    return jobs.schedulerState().calendar().drain();
  }

  private long now() {
    return jobs.services().loop().clock().now();
  }

  private boolean isDraining(String why) {
    return drain().filter(drain -> drain.reason().startsWith(why)).isPresent();
  }

  /** Publishes, takes part in a round, or leaves the list, whichever of them is due. */
  void tick() {
    if (executor.isBusy() || changing > 0) {
      return;
    }
    Defrag policy = liveConfig.setup().pool().defrag();
    if (!policy.equals(lastPolicy)) {
      // The shape that the others choose by depends on the policy too.
      lastPolicy = policy;
      publisher.invalidate();
    }
    boolean draining = isDraining(BY_POLICY) || isDraining(ON_DEMAND);
    long round = policy.roundMillis(now());
    boolean newRound = round != lastRound;
    boolean mayBegin = newRound && outage == null;
    boolean updateList = newRound || rejoined || (mayBeListed && !draining);
    boolean publish = publisher.isDue() || (mayBeListed && !draining);
    if (!updateList && !publish) {
      return;
    }
    lastRound = round;
    rejoined = false;
    boolean listedBefore = mayBeListed;
    Supplier<Advert> advert = publish ? publisher.capture() : publisher.peek();
    executor.offload(
        () -> {
          Directory directory = synchronizer.directory();
          Advert own = advert.get();
          Shape shape = policy.shapeOf(own, own.publishedAt());
          if (publish) {
            publisher.write(directory.store(), own, shape);
          }
          boolean willing = mayBegin && shape.waste().isPresent();
          boolean listed =
              updateList ? updateDrainList(directory, policy, draining, willing) : listedBefore;
          return new Found(
              shape.whole(),
              listed,
              willing && listed ? policy.cpusToFree(own) : OptionalLong.empty());
        },
        this::act,
        error -> {
          mayBeListed = true;
          rejoined |= updateList;
          publisher.invalidate();
          backOff(error);
        });
  }

  /** Returns whether this machine is on the list afterwards. */
  private boolean updateDrainList(
      Directory directory, Defrag policy, boolean draining, boolean willing)
      throws IOException, InputException {
    Directory.Edit edit =
        list -> {
          if (draining) {
            return list.machines().contains(name) ? list : list.with(name);
          }
          DrainList others = list.without(name);
          long now = now();
          return willing && policy.choose(directory.shapes(), others, now).contains(name)
              ? policy.afterStart(others, name, now)
              : others;
        };
    return directory.editDrains(edit).machines().contains(name);
  }

  private void act(Found found) {
    mayBeListed = found.listed();
    if (found.cpus().isPresent() && drain().isEmpty()) {
      begin(new Drain(found.cpus(), OptionalLong.empty(), BY_POLICY, now()), any -> {});
    } else if (found.whole() && isDraining(BY_POLICY)) {
      LOG.info("the machine is whole");
      changing++;
      calendar.cancelDrain(answer -> changing--);
    }
  }

  private void backOff(Exception error) {
    // The synchronizer reports an outage itself.
    if (synchronizer.isConnected()) {
      LOG.warn("cannot publish the slots, or read the list of drains: {}", Errors.describe(error));
    }
    changing++;
    jobs.services().loop().after(BACKOFF_MILLIS, () -> changing--);
  }

  private void begin(Drain drain, Consumer<Message> answer) {
    changing++;
    Consumer<Message> done = result -> changing--;
    calendar.drain(drain, done.andThen(answer));
  }

  private static Message notNow(String why) {
    return Message.refusal(ExitStatus.NOT_NOW, why);
  }

  /** The chosen machine's part of {@code drain --pool}. */
  void makeRoom(Drain asked, Consumer<Message> answer) {
    if (outage != null) {
      answer.accept(notNow("no drain begins now: " + outage + "; try later"));
      return;
    }
    Defrag policy = liveConfig.setup().pool().defrag();
    String reason = ON_DEMAND + (asked.reason().isEmpty() ? "" : ": " + asked.reason());
    executor.offload(
        () ->
            synchronizer
                .directory()
                .editDrains(
                    list -> policy.allowsAnother(list.without(name)) ? list.with(name) : list),
        list -> {
          mayBeListed = true;
          if (!list.machines().contains(name)) {
            answer.accept(
                notNow(
                    "DEFRAG_MAX_CONCURRENT_DRAINING allows no more drains now (draining: "
                        + (list.machines().isEmpty() ? "none" : String.join(", ", list.machines()))
                        + "); try later, or use `allot drain --machine "
                        + name
                        + "`"));
          } else if (drain().isPresent()) {
            answer.accept(notNow("it has just begun another drain"));
          } else {
            begin(new Drain(asked.cpus(), OptionalLong.empty(), reason, asked.since()), answer);
          }
        },
        error -> {
          mayBeListed = true;
          answer.accept(Pool.refusal(error));
        });
  }
}
