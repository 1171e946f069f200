package allot.agent.engine;

import allot.agent.api.socket.Connection;
import allot.agent.loop.EventLoop;
import allot.agent.loop.SerialExecutor;
import allot.agent.protocol.Message;
import allot.agent.state.JobRecord;
import allot.core.job.EndCause;
import allot.core.job.Use;
import allot.core.slot.Claim;
import allot.linux.enforce.Enclosure;
import allot.linux.enforce.Usage;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A job as the loop knows it: its record, and the descriptors and timers that go with it. */
final class LiveJob {
  /** A job goes through these in order, though it may skip some. */
  enum Stage {
    WAITING,
    /** Booked, and its limits are being applied. */
    LAUNCHING,
    RUNNING,
    /** What is left of it is being killed and removed. Its slot is still booked. */
    ENDING,
    /** Its slot is free. It is remembered until its wrapper has heard how it ended. */
    ENDED
  }

  final long number;
  final SerialExecutor executor;
  final @Nullable LiveJob parent;

  /** Its sub-jobs that are waiting or hold a slot. */
  final Set<LiveJob> children = new LinkedHashSet<>();

  JobRecord record;
  Stage stage = Stage.WAITING;
  Use use = Use.NONE;

  /** The last count of its scratch directory and those of its sub-jobs. */
  long diskBytes;

  /** What it counts for in its user's share of the agent's memory. */
  long heapBytes;

  /** Whether it has had a place in the queue. */
  boolean queued;

  /** Whether its caller would rather be refused than wait. */
  boolean noWait;

  boolean stuck;
  boolean unmeasurable;
  long endedAt;

  /** Set if any of its processes was killed for memory, by its own fault or not. */
  @Nullable EndCause memoryKill;

  /** When this agent first knew of it and when it was granted, by {@link System#nanoTime}. */
  final long knownAtNanos = System.nanoTime();

  long grantedAtNanos;

  /**
   * How often waiting jobs had been judged when it was booked; -1 if this agent has not booked it.
   */
  long bookedAtJudgement = -1;

  /** What ended it, where that made no stop in its record. */
  @Nullable EndCause endedBy;

  FinishedJob.@Nullable Exit exit;

  /** What it used in all, once its processes are gone. */
  @Nullable Usage total;

  /** Whether the listener has heard of its end. */
  boolean announced;

  /** Adopted, so its limits may have been only half applied when the last agent went. */
  boolean unconfirmed;

  /** Set once its own processes are being destroyed, which follows its sub-jobs'. */
  boolean destroying;

  /** What its wrapper should say at the end, beside the reason for a stop. */
  final List<String> remarks = new ArrayList<>(0);

  /** What its wrapper should say with the next answer. */
  final List<String> notices = new ArrayList<>(0);

  @Nullable ProcessWatch process;
  @Nullable ProcessWatch supervisor;
  @Nullable Enclosure enclosure;

  /** The process that is waiting to become the job. Absent between two agents. */
  @Nullable Connection client;

  /** Set once its launch has been held up by a full disk. */
  boolean awaitsDisk;

  /** The client that has been told so. */
  @Nullable Connection toldOfDisk;

  /** Why it will never start, kept for a process that has yet to reconnect and hear it. */
  @Nullable Message refusal;

  /** Tells the wrapper how the job ended, once it has asked. */
  @Nullable Runnable farewell;

  /** The end of the wait for its wrapper to ask. */
  EventLoop.@Nullable Timer lastCall;

  /** Whether the wrapper has been told, or will never ask. */
  boolean heard;

  /** The end of its wait, its time limit or its grace, whichever is next. */
  private EventLoop.@Nullable Timer alarm;

  EventLoop.@Nullable Timer nextSample;

  LiveJob(JobRecord record, @Nullable LiveJob parent, SerialExecutor executor) {
    this.number = record.job().number();
    this.record = record;
    this.parent = parent;
    this.executor = executor;
  }

  /** Whether its end has begun, or is over. */
  boolean isEnding() {
    return stage.compareTo(Stage.ENDING) >= 0;
  }

  JobRecord.Grant grant() {
    return Objects.requireNonNull(record.grant());
  }

  Claim claim() {
    return grant().claim();
  }

  Enclosure enclosure() {
    return Objects.requireNonNull(enclosure);
  }

  void setAlarm(EventLoop.@Nullable Timer timer) {
    if (alarm != null) {
      alarm.cancel();
    }
    alarm = timer;
  }

  void cancelTimers() {
    setAlarm(null);
    if (nextSample != null) {
      nextSample.cancel();
    }
  }

  /** The connection that awaits the job's start, which is then no longer the job's. */
  @Nullable Connection takeClient() {
    Connection taken = client;
    client = null;
    return taken;
  }
}
