package allot.agent.monitor;

import allot.agent.engine.Engine;
import allot.agent.engine.JobMessages;
import allot.agent.engine.LiveJob;
import allot.core.job.EndCause;
import allot.core.job.JobAds;
import allot.core.lifecycle.Event;
import allot.core.lifecycle.State;
import allot.linux.enforce.Enclosure;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Chooses who dies when a watched memory limit is passed.
 *
 * <p>A job's figure includes its sub-jobs', and each is sampled at its own moment. A hog can
 * outgrow its parent between two of its own samples, so the whole tree is counted again first.
 */
final class OomVictimChooser {
  private static final Logger LOG = LoggerFactory.getLogger(OomVictimChooser.class);

  private final Engine engine;
  private final Set<LiveJob> beingCounted = new HashSet<>();

  public OomVictimChooser(Engine engine) {
    this.engine = engine;
  }

  static long limitBytes(LiveJob job) {
    return job.enclosure().memoryLimitBytes();
  }

  /** Takes a job that was over its limit when it was last measured. */
  void investigate(LiveJob job) {
    if (!beingCounted.add(job)) {
      return;
    }
    Enclosure enclosure = job.enclosure();
    Map<LiveJob, Enclosure> below = new LinkedHashMap<>();
    Predicate<LiveJob> started =
        sub -> sub.isGranted() && !(sub.state() instanceof State.Preparing);
    job.children().stream()
        .flatMap(child -> child.subtree(started))
        .forEach(sub -> below.put(sub, sub.enclosure()));
    engine
        .loop()
        .offload(
            () -> count(job, enclosure, below),
            bytes -> {
              beingCounted.remove(job);
              if (job.state().isActive() && staying(job, bytes) > limitBytes(job)) {
                blame(job, bytes);
              }
            },
            // The next sample meets the same error, and reports it.
            error -> beingCounted.remove(job));
  }

  /** Runs on a worker. Memory that comes or goes during the count is not charged to the job. */
  private static Map<LiveJob, Long> count(
      LiveJob job, Enclosure enclosure, Map<LiveJob, Enclosure> below) throws IOException {
    Map<LiveJob, Long> bytes = new HashMap<>();
    bytes.put(job, enclosure.sample().memoryBytes());
    if (!below.isEmpty()) {
      below.forEach((sub, its) -> bytes.put(sub, bytesIfStillThere(its)));
      bytes.merge(job, enclosure.sample().memoryBytes(), Math::min);
    }
    return bytes;
  }

  private static long bytesIfStillThere(Enclosure enclosure) {
    try {
      return enclosure.sample().memoryBytes();
    } catch (IOException removed) {
      return 0;
    }
  }

  /** What a job will still hold once those of its sub-jobs that are ending have gone. */
  private static long staying(LiveJob job, Map<LiveJob, Long> bytes) {
    long held = bytes.getOrDefault(job, 0L);
    for (Map.Entry<LiveJob, Long> counted : bytes.entrySet()) {
      LiveJob sub = counted.getKey();
      if (job.equals(sub.parent)) {
        held -= counted.getValue() - (sub.state().isActive() ? staying(sub, bytes) : 0);
      }
    }
    return held;
  }

  /** A sub-job that is over its own limit is killed. Otherwise the largest is. */
  private void blame(LiveJob job, Map<LiveJob, Long> bytes) {
    boolean faultIsLower = false;
    for (LiveJob sub : bytes.keySet()) {
      if (!sub.equals(job) && sub.state().isActive() && staying(sub, bytes) > limitBytes(sub)) {
        faultIsLower = true;
        investigate(sub);
      }
    }
    if (faultIsLower) {
      return;
    }
    LiveJob victim = largestPayload(job, bytes);
    boolean whole = JobAds.oomKillsWholeJob(victim.record().job().ad());
    String message = JobMessages.outOfMemory(victim, job, whole);
    EndCause cause = JobMessages.memoryCause(victim, job);
    if (whole) {
      engine.post(victim, new Event.Kill(cause, message));
    } else {
      killLargestProcess(victim, cause, message);
    }
  }

  private static LiveJob largestPayload(LiveJob job, Map<LiveJob, Long> bytes) {
    return job.children().stream()
        .filter(child -> child.state().isActive())
        .max(Comparator.comparingLong(child -> staying(child, bytes)))
        .map(child -> largestPayload(child, bytes))
        .orElse(job);
  }

  private void killLargestProcess(LiveJob job, EndCause cause, String message) {
    if (job.outcome().memoryKill() == null) {
      engine.post(job, new Event.Noted(message, cause));
      LOG.info(message);
    }
    Consumer<Exception> killAll = error -> engine.post(job, new Event.Kill(cause, message));
    job.executor().perform(job.enclosure()::killLargestProcess, () -> {}, killAll);
  }
}
