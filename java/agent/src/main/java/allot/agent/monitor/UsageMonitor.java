package allot.agent.monitor;

import allot.agent.engine.Engine;
import allot.agent.engine.JobHook;
import allot.agent.engine.JobMessages;
import allot.agent.engine.LiveJob;
import allot.agent.loop.BatchExecutor;
import allot.agent.loop.Errors;
import allot.core.job.EndCause;
import allot.core.job.JobAds;
import allot.core.job.Use;
import allot.core.lifecycle.Event;
import allot.core.lifecycle.State;
import allot.core.submit.Durations;
import allot.linux.enforce.Enclosure;
import allot.linux.enforce.Usage;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Measures running jobs, and holds them to their time, to PREEMPT and to watched limits. */
public final class UsageMonitor implements JobHook {
  private static final Logger LOG = LoggerFactory.getLogger(UsageMonitor.class);
  private static final String TIME_LIMIT = "time limit";
  private static final long QUICKEST_MILLIS = 100;
  private static final long SLOWEST_WATCH_MILLIS = 1000;

  /** Samples are aligned to multiples of this, so that many jobs are measured in one go. */
  private static final long BEAT_MILLIS = 50;

  /** Sampling slows down so as to take about one part in this many of a core. */
  private static final long IDLE_PARTS = 50;

  /** An idle job's sample takes less, but has this much around it: timers, wake-ups and policy. */
  private static final long LEAST_COST_NANOS = 40_000;

  private static final long NANOS_PER_MILLI = 1_000_000;

  /** One measurement, and what the next needs to know of it. */
  private record Sample(Use use, long costNanos, Slow slow, long takenAt) {}

  /** The CPU time that is noted only now and then, for an average. */
  private record Slow(long takenAt, long cpuMicros) {}

  private final Engine engine;
  private final OomVictimChooser oomVictims;
  private final PreemptPolicy preemptPolicy;
  private final BatchExecutor batch;
  private final ScopeMonitor scopes;
  private final Map<LiveJob, Sample> lastSamples = new HashMap<>();
  private final Set<LiveJob> unmeasurable = new HashSet<>();

  public UsageMonitor(Engine engine) throws IOException {
    this.engine = engine;
    this.oomVictims = new OomVictimChooser(engine);
    this.preemptPolicy = new PreemptPolicy(engine);
    this.batch = new BatchExecutor(engine.loop());
    this.scopes = new ScopeMonitor(engine.loop(), job -> sampleAfter(0, job));
  }

  @Override
  public void running(LiveJob job) {
    long grantedAt = job.grant().grantedAt();
    changed(job);
    lastSamples.put(job, new Sample(Use.NONE, 0, new Slow(grantedAt, 0), grantedAt));
    scopes.add(job);
    sampleAfter(QUICKEST_MILLIS, job);
  }

  @Override
  public void changed(LiveJob job) {
    OptionalLong limit = JobAds.maxRuntimeSeconds(job.record().job().ad());
    if (limit.isEmpty() || job.suspension().isActive()) {
      engine.cancelTimer(job, TIME_LIMIT);
    } else {
      long left = limit.getAsLong() * 1000 - job.runMillis(engine.clock().bootMillis());
      engine.setTimer(job, TIME_LIMIT, left, () -> outOfTime(job, limit.getAsLong()));
    }
  }

  @Override
  public void released(LiveJob job) {
    lastSamples.remove(job);
    unmeasurable.remove(job);
    scopes.remove(job);
    preemptPolicy.forget(job);
  }

  private void outOfTime(LiveJob job, long seconds) {
    String message =
        "job %s reached its time limit of %s; raise it with -t"
            .formatted(job.number, Durations.format(seconds));
    engine.post(job, new Event.Stop(EndCause.TIME_LIMIT, message));
  }

  private void sampleAfter(long millis, LiveJob job) {
    engine.setTimer(job, "sample", millis, () -> sample(job));
  }

  /** A quick sample may come early. A slow one comes late, since averages need a whole second. */
  private static long onTheBeat(long millis) {
    long due = System.nanoTime() / NANOS_PER_MILLI + millis;
    return millis < SLOWEST_WATCH_MILLIS
        ? millis - Math.floorMod(due, BEAT_MILLIS)
        : millis + Math.floorMod(-due, BEAT_MILLIS);
  }

  private void sample(LiveJob job) {
    Enclosure enclosure = job.enclosure();
    Sample last = Objects.requireNonNull(lastSamples.get(job));
    long grantedAt = job.grant().grantedAt();
    batch.offload(
        () -> measure(enclosure, last, grantedAt),
        sample -> {
          if (!job.state().isEnding()) {
            Use before = job.use();
            engine.recordUse(job, sample.use().withGpu(before.gpu()).withDisk(before.diskBytes()));
            lastSamples.put(job, sample);
            sampleAfter(onTheBeat(pause(job, sample)), job);
            judge(job, !sample.slow().equals(last.slow()));
          }
        },
        error -> {
          // An adopted job's cgroup may not have been made yet.
          if (job.state().equals(new State.Running(true)) && unmeasurable.add(job)) {
            LOG.warn("cannot measure job {}: {}", job.number, Errors.describe(error));
          }
          sampleAfter(onTheBeat(SLOWEST_WATCH_MILLIS), job);
        });
  }

  /** Runs on a worker. */
  private Sample measure(Enclosure enclosure, Sample last, long grantedAt) throws IOException {
    long began = System.nanoTime();
    Usage usage = enclosure.sample();
    long cost = Math.max(LEAST_COST_NANOS, System.nanoTime() - began);
    long now = engine.clock().bootMillis();
    Slow slow = last.slow();
    double cpus = last.use().cpusInUse();
    long elapsed = now - slow.takenAt();
    if (elapsed >= SLOWEST_WATCH_MILLIS) {
      cpus = Math.max(0, usage.cpuMicros() - slow.cpuMicros()) / (elapsed * 1000.0);
      slow = new Slow(now, usage.cpuMicros());
    }
    long peak = Math.max(last.use().peakMemoryBytes(), usage.peakMemoryBytes());
    Use use = new Use(usage.memoryBytes(), peak, 0, usage.cpuMicros(), cpus, usage.processes());
    long average = last.use().averageMemoryBytes();
    double weight = (double) (now - last.takenAt()) / Math.max(1, now - grantedAt);
    average += (long) (weight * (usage.memoryBytes() - average));
    return new Sample(use.withAverageMemory(average), cost, slow, now);
  }

  private long pause(LiveJob job, Sample sample) {
    if (!job.enclosure().needsWatching() && !job.enclosure().memory().needsFrequentCounts()) {
      boolean hasAverage = sample.slow().takenAt() != job.grant().grantedAt();
      return hasAverage
          ? engine.machine().settings().pollingIntervalSeconds() * 1000
          : SLOWEST_WATCH_MILLIS;
    }
    long fair =
        IDLE_PARTS * engine.allocations().claims().size() * sample.costNanos() / NANOS_PER_MILLI;
    return Math.min(SLOWEST_WATCH_MILLIS, Math.max(QUICKEST_MILLIS, fair));
  }

  private void judge(LiveJob job, boolean askPolicy) {
    if (job.enclosure().watchesMemory()
        && job.use().memoryBytes() > OomVictimChooser.limitBytes(job)) {
      oomVictims.investigate(job);
    } else if (job.enclosure().watchesProcesses()
        && job.use().processes() > job.grant().maxProcesses()) {
      String message = JobMessages.outOfProcesses(job, "was killed for passing");
      engine.post(job, new Event.Kill(EndCause.PROCESSES, message));
    } else if (askPolicy && job.parent == null && job.state() instanceof State.Running) {
      preemptPolicy.apply(job);
    }
  }
}
