package allot.agent.engine;

import allot.agent.loop.EventLoop;
import allot.agent.loop.SerialExecutor;
import allot.agent.protocol.Client;
import allot.agent.protocol.Message;
import allot.agent.state.JobRecord;
import allot.core.job.Suspension;
import allot.core.job.Use;
import allot.core.lifecycle.Attempt;
import allot.core.lifecycle.JobOutcome;
import allot.core.lifecycle.State;
import allot.core.slot.Claim;
import allot.linux.enforce.Enclosure;
import allot.linux.enforce.Usage;
import allot.linux.process.Pidfd;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job that the agent knows. Anyone on the loop may read it, and only this package changes it. */
public final class LiveJob {
  public final long number;
  public final @Nullable LiveJob parent;

  /** Its sub-jobs that are waiting or hold a slot. */
  final Set<LiveJob> children = new LinkedHashSet<>();

  /** Keeps its background work in order, so that a clean-up never overtakes a launch. */
  final SerialExecutor executor;

  /** What its wrapper should say with the next answer. */
  final List<String> notices = new ArrayList<>(0);

  /** By their purposes. They end when its clean-up begins. */
  final Map<String, EventLoop.Timer> timers = new HashMap<>(4);

  final long knownAtNanos = System.nanoTime();

  JobRecord record;
  Attempt attempt;
  EventLoop.@Nullable Timer wakeUp;
  Use use = Use.NONE;
  @Nullable Enclosure enclosure;
  @Nullable ProcessWatch process;
  @Nullable ProcessWatch supervisor;

  /** The process that is waiting to become the job. Absent between two agents. */
  @Nullable Client client;

  /** Its wrapper's {@code finish}, until that has been answered. */
  JobTerminator.@Nullable Finish finish;

  /** Whether its caller would rather be refused than wait. */
  boolean noWait;

  /** What it counts for in its user's share of the agent's memory. */
  long heapBytes;

  /** Whether it has had a place in the queue. */
  boolean queued;

  /** The queue's count of judgements when this agent granted its slot; otherwise -1. */
  long bookedAtJudgement = -1;

  /** When it ended, in milliseconds since boot; 0 until then. */
  long endedAt;

  /** What it used in all, once its processes are gone. */
  @Nullable Usage total;

  LiveJob(JobRecord record, @Nullable LiveJob parent, EventLoop loop) {
    this.number = record.job().number();
    this.record = record;
    this.parent = parent;
    this.executor = new SerialExecutor(loop);
    this.attempt = Attempt.queued(record.requester().supervisor() != null);
  }

  public JobRecord record() {
    return record;
  }

  public State state() {
    return attempt.state();
  }

  public JobOutcome outcome() {
    return attempt.outcome();
  }

  public Use use() {
    return use;
  }

  public Collection<LiveJob> children() {
    return List.copyOf(children);
  }

  /** This job and those below it, parents first, leaving out each branch that fails the test. */
  public Stream<LiveJob> subtree(Predicate<LiveJob> test) {
    return test.test(this)
        ? Stream.concat(Stream.of(this), children.stream().flatMap(sub -> sub.subtree(test)))
        : Stream.empty();
  }

  public int uid() {
    return record.requester().uid();
  }

  /** Whether it is an attempt of a submitted job that has no process yet. */
  public boolean isUnspawned() {
    return attempt.wrapper() == Attempt.Wrapper.UNSPAWNED;
  }

  public boolean isGranted() {
    return enclosure != null;
  }

  public JobRecord.Grant grant() {
    return Objects.requireNonNull(record.grant());
  }

  public Claim claim() {
    return grant().claim();
  }

  public Suspension suspension() {
    return attempt.suspension();
  }

  /** How long it has run by this moment since boot, less the time that it has stood still. */
  public long runMillis(long now) {
    return now - grant().grantedAt() - suspension().millis(now);
  }

  OptionalLong enclosingDeadline() {
    return parent == null ? OptionalLong.empty() : parent.grant().deadline();
  }

  public Enclosure enclosure() {
    return Objects.requireNonNull(enclosure);
  }

  /** Absent if it ended while no agent ran. */
  public Optional<Pidfd> firstProcess() {
    return Optional.ofNullable(process).map(ProcessWatch::pidfd);
  }

  /** For work on its cgroup or its files. */
  public SerialExecutor executor() {
    return executor;
  }

  /** Sends the last answer to the process that waits to become the job, if it is connected. */
  void answer(Message message) {
    Client waiting = client;
    client = null;
    if (waiting != null) {
      waiting.answer(message);
    }
  }
}
