package allot.linux.enforce;

import allot.core.submit.Sizes;
import allot.linux.process.ProcessStat;
import allot.linux.sys.Descriptor;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Counts the memory of one job, with its sub-jobs'. */
public abstract class MemoryMeter {
  /**
   * One count, in bytes.
   *
   * @param held what cannot be taken back
   * @param peak the most that was held since the last count, where that is known to be more
   */
  record Count(long held, long peak, long cache) {
    static final Count NONE = new Count(0, 0, 0);
  }

  volatile long limitBytes;

  MemoryMeter(EnclosureSpec spec) {
    limitBytes = spec.memoryBytes();
  }

  static void requireRoom(long heldBytes, EnclosureSpec next) throws IOException {
    if (heldBytes > next.bookedBytes()) {
      throw new IOException(
          "it uses %s of memory, which is more than %s"
              .formatted(
                  Sizes.formatMib((heldBytes >> 20) + 1), Sizes.formatMib(next.bookedMib())));
    }
  }

  /** What its cgroup needs in order to run, which is quick to read; 0 without one. */
  public long workingBytes() throws IOException {
    return 0;
  }

  /** A file that changes whenever the kernel slows the job at its booking, if the kernel does. */
  public @Nullable Descriptor openEvents() throws IOException {
    return null;
  }

  /** Called just before the job's first process is let in. */
  abstract void begin() throws IOException;

  /**
   * Counts a running job.
   *
   * @param members listed only where some limit is watched
   * @param moved those of them that another manager has taken out of the job's cgroup
   */
  abstract Count count(List<ProcessStat> members, List<ProcessStat> moved) throws IOException;

  /** Whether the last count can stand for the next, for a job that was idle until that nanoTime. */
  boolean holdsWhileIdle(long idleUntil) throws IOException {
    return false;
  }

  /** The last count, once the processes are gone. */
  abstract Count finish() throws IOException;

  /** Adds what the kernel did to the job for memory. */
  abstract FinalUsage remains(Usage usage, boolean processLimitHit) throws IOException;

  /** Whether a peak between two counts could be missed now. */
  public abstract boolean needsFrequentCounts();

  /** How much of the machine's tmpfs and shared memory counts as this job's. */
  public abstract long sharedBytes() throws IOException;

  /** The part of that which sub-jobs have left behind. */
  public abstract long leftoverBytes() throws IOException;

  /** Takes on what a sub-job has left. A cgroup does that by itself. */
  public void inherit(MemoryMeter endedSubJob) {}
}
