package allot.core.job;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Expr;
import allot.classad.Value;
import allot.core.InputException;
import java.util.Optional;

/** The bounds of a booking that follows a job's use. Sizes are in MiB. */
public record MemoryRange(long min, long max) {
  /** True in the ad of a job whose {@code RequestMemory} is a ceiling. */
  public static final String FOLLOWS = "MemoryFollowsUse";

  public static final String MIN = "MinMemory";

  /** The ceiling as the slot rounded it. Only a job that has been granted such a slot has one. */
  public static final String CEILING = "MemoryCeiling";

  /** The kernel lets a job pass the point at which it is slowed by a few percent at most. */
  private static final long OVERSHOOT_PARTS = 32;

  private static final long LEAST_OVERSHOOT = 4;

  /** A job this close to being slowed has no room left for its program's pages. */
  private static final long WORKING_ROOM = 8;

  private static final long LEAST_STEP = 20;
  private static final long LEAST_MARGIN = 32;

  public MemoryRange {
    min = Math.min(min, max);
  }

  public static boolean isAskedBy(ClassAd job) {
    return job.lookup(FOLLOWS) != null && value(FOLLOWS, job).isTrue();
  }

  /** Of a job that asks for one, below this ceiling. */
  public static MemoryRange of(ClassAd job, long ceiling) {
    return new MemoryRange((long) Math.ceil(value(MIN, job).number().orElse(0)), ceiling);
  }

  public static Optional<MemoryRange> grantedTo(ClassAd job) {
    return job.lookup(CEILING) == null
        ? Optional.empty()
        : Optional.of(of(job, (long) value(CEILING, job).number().orElse(0)));
  }

  /** Settles whether a request follows its use: as it says, or else by MEMORY_FOLLOWS_USE. */
  public static ClassAd settled(ClassAd job, Expr policy, long now) throws InputException {
    if (job.lookup(FOLLOWS) != null) {
      return job.toBuilder().put(FOLLOWS, JobAds.truth(FOLLOWS, job, now)).build();
    }
    return Evaluator.evaluate(policy, job, job, now).isTrue()
        ? job.toBuilder().put(FOLLOWS, true).build()
        : job;
  }

  private static Value value(String name, ClassAd job) {
    return Evaluator.attribute(name, job, ClassAd.EMPTY, 0);
  }

  /** Where a job with a booking below its ceiling is slowed, so that it stays within it. */
  public static long throttleAt(long booking) {
    return Math.max(1, booking - Math.max(LEAST_OVERSHOOT, booking / OVERSHOOT_PARTS));
  }

  /**
   * Whether a job cannot go on without a larger booking. At its ceiling it goes on, or is killed.
   */
  public boolean isBlocked(long booking, long use) {
    return booking < max && use + WORKING_ROOM >= throttleAt(booking);
  }

  /** The smallest booking that is worth running with. */
  public long least(long use) {
    return clamp(use + use / 24 + LEAST_STEP);
  }

  /** The use and its margin. */
  public long ample(long use) {
    return clamp(use + use / 12 + LEAST_MARGIN);
  }

  public long clamp(long booking) {
    return Math.max(min, Math.min(max, booking));
  }
}
