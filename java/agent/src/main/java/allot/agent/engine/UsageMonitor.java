package allot.agent.engine;

import allot.agent.loop.BatchExecutor;
import allot.classad.Allowance;
import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Expr;
import allot.core.job.EndCause;
import allot.core.job.JobAds;
import allot.core.job.Use;
import allot.core.match.Clause;
import allot.core.submit.Durations;
import allot.linux.enforce.Enclosure;
import allot.linux.enforce.Usage;
import allot.linux.process.Self;
import java.io.IOException;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Measures running jobs, and holds them to their time, to PREEMPT and to watched limits. */
final class UsageMonitor {
  private static final Logger LOG = LoggerFactory.getLogger(UsageMonitor.class);
  private static final long QUICKEST_MILLIS = 100;
  private static final long SLOWEST_WATCH_MILLIS = 1000;

  /** Slow samples wait for a common beat, so that many jobs are measured in one go. */
  private static final long BEAT_MILLIS = 50;

  /** Sampling slows down so as to take about one part in this many of a core. */
  private static final long IDLE_PARTS = 50;

  private static final long STEPS_FOR_A_REASON = 500_000;
  private static final long NANOS_PER_MILLI = 1_000_000;

  /** One measurement, and what the next needs to know of it. */
  private record Sample(Use use, long costNanos, Slow slow) {}

  /** The CPU time that is noted only now and then, for an average. */
  private record Slow(long takenAt, long cpuMicros) {}

  private final Services services;
  private final JobRegistry registry;
  private final JobTerminator terminator;
  private final OomVictimChooser oomVictims;
  private final DiskMonitor diskMonitor;
  private final BatchExecutor batch;
  private final GpuMonitor gpuMonitor;

  UsageMonitor(
      Services services, JobRegistry registry, JobTerminator terminator, GpuMonitor gpuMonitor) {
    this.services = services;
    this.registry = registry;
    this.terminator = terminator;
    this.gpuMonitor = gpuMonitor;
    this.oomVictims = new OomVictimChooser(services, terminator);
    this.batch = new BatchExecutor(services.loop());
    this.diskMonitor = new DiskMonitor(services, terminator);
  }

  void watch(LiveJob job) {
    OptionalLong limit = JobAds.maxRuntimeSeconds(job.record.job().ad());
    if (job.record.stop() != null) {
      terminator.awaitGrace(job);
    } else if (limit.isPresent()) {
      long left = job.grant().grantedAt() + limit.getAsLong() * 1000 - Self.bootMillis();
      job.setAlarm(services.loop().after(left, () -> outOfTime(job, limit.getAsLong())));
    }
    long grantedAt = job.grant().grantedAt();
    Sample none = new Sample(Use.NONE, 0, new Slow(grantedAt, 0));
    diskMonitor.watch(job);
    gpuMonitor.watch(job);
    sampleAfter(QUICKEST_MILLIS, job, none);
  }

  private void outOfTime(LiveJob job, long seconds) {
    terminator.stop(
        job,
        EndCause.TIME_LIMIT,
        "job "
            + job.number
            + " reached its time limit of "
            + Durations.format(seconds)
            + "; raise it with -t");
  }

  private void sampleAfter(long millis, LiveJob job, Sample last) {
    if (job.nextSample != null) {
      job.nextSample.cancel();
    }
    long due = System.nanoTime() / NANOS_PER_MILLI + millis;
    long toTheBeat = millis < SLOWEST_WATCH_MILLIS ? 0 : Math.floorMod(-due, BEAT_MILLIS);
    job.nextSample = services.loop().after(millis + toTheBeat, () -> sample(job, last));
  }

  private void sample(LiveJob job, Sample last) {
    Enclosure enclosure = job.enclosure();
    long diskBytes = job.diskBytes;
    batch.offload(
        () -> measure(enclosure, diskBytes, last),
        sample -> {
          if (job.stage == LiveJob.Stage.RUNNING) {
            job.use = sample.use().withGpu(job.use.gpu());
            sampleAfter(pause(job, sample), job, sample);
            judge(job, !sample.slow().equals(last.slow()));
          }
        },
        error -> {
          if (job.stage == LiveJob.Stage.RUNNING) {
            if (!job.unmeasurable && !job.unconfirmed) {
              LOG.warn("cannot measure job {}: {}", job.number, JobMessages.cause(error));
            }
            job.unmeasurable = true;
            sampleAfter(SLOWEST_WATCH_MILLIS, job, last);
          }
        });
  }

  /** Runs on a worker. */
  private static Sample measure(Enclosure enclosure, long disk, Sample last) throws IOException {
    long began = System.nanoTime();
    Usage usage = enclosure.sample();
    long cost = System.nanoTime() - began;
    long now = Self.bootMillis();
    Slow slow = last.slow();
    double cpus = last.use().cpusInUse();
    long elapsed = now - slow.takenAt();
    if (elapsed >= SLOWEST_WATCH_MILLIS) {
      cpus = Math.max(0, usage.cpuMicros() - slow.cpuMicros()) / (elapsed * 1000.0);
      slow = new Slow(now, usage.cpuMicros());
    }
    long peak = Math.max(last.use().peakMemoryBytes(), usage.peakMemoryBytes());
    Use use = new Use(usage.memoryBytes(), peak, disk, usage.cpuMicros(), cpus, usage.processes());
    return new Sample(use, cost, slow);
  }

  private long pause(LiveJob job, Sample sample) {
    if (!job.enclosure().needsWatching() && !job.enclosure().memory().needsFrequentCounts()) {
      boolean hasAverage = sample.slow().takenAt() != job.grant().grantedAt();
      return hasAverage
          ? registry.machine().settings().pollingIntervalSeconds() * 1000
          : SLOWEST_WATCH_MILLIS;
    }
    long fair =
        IDLE_PARTS * registry.allocations().claims().size() * sample.costNanos() / NANOS_PER_MILLI;
    return Math.min(SLOWEST_WATCH_MILLIS, Math.max(QUICKEST_MILLIS, fair));
  }

  private void judge(LiveJob job, boolean askPolicy) {
    if (job.enclosure().watchesMemory()
        && job.use.memoryBytes() > OomVictimChooser.limitBytes(job)) {
      oomVictims.investigate(job);
    } else if (job.enclosure().watchesProcesses()
        && job.use.processes() > job.grant().maxProcesses()) {
      terminator.kill(
          job, EndCause.PROCESSES, JobMessages.outOfProcesses(job, "was killed for passing"));
    } else if (askPolicy && job.parent == null && job.record.stop() == null) {
      askPreempt(job);
    }
  }

  private void askPreempt(LiveJob job) {
    Expr preempt = registry.machine().homeOf(job.claim()).spec().policy().preempt();
    if (preempt instanceof Expr.Literal constant && !constant.value().isTrue()) {
      return;
    }
    long now = Services.now();
    ClassAd slot = Listings.slotAd(registry.machine(), job).build();
    ClassAd ad = Listings.runningAd(registry.machine(), job);
    if (Evaluator.evaluate(preempt, slot, ad, now).isTrue()) {
      terminator.stop(
          job,
          EndCause.PREEMPTED,
          "job "
              + job.number
              + " was stopped by the machine's PREEMPT policy: "
              + Clause.whyTrue(preempt, slot, ad, new Allowance(STEPS_FOR_A_REASON, now))
                  .describe());
    }
  }
}
