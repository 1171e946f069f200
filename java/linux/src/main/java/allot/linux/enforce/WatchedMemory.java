package allot.linux.enforce;

import allot.linux.process.ProcessStat;
import allot.linux.process.Self;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** A job's memory where no memory cgroup counts it. */
final class WatchedMemory extends MemoryMeter {
  private static final long SMALL_BYTES = 16 << 20;
  private static final long OVERLAP_MILLIS = 5000;

  /** A job that ends sooner is too small to be chosen by the kernel, and is spared the check. */
  private static final long YOUNG_MILLIS = 50;

  private final int firstPid;
  private final SharedCharges charges;
  private final ResidentSizes sizes = new ResidentSizes();
  private volatile long earlierKills;
  private volatile long youngUntil;
  private volatile long mappedBytes;
  private volatile long heldBytes;

  /** Whether the last count took off an overlap that an earlier one had found. */
  private volatile boolean overlapIsOld;

  private long overlap;
  private long overlapSum;
  private volatile long overlapExpires;

  WatchedMemory(EnclosureSpec spec) {
    super(spec);
    firstPid = spec.process().pid();
    charges = new SharedCharges(spec);
  }

  @Override
  void begin() throws IOException {
    earlierKills = KernelLog.oomKillsLastSeen();
    youngUntil = Self.bootMillis() + YOUNG_MILLIS;
    charges.begin();
  }

  @Override
  Count count(List<ProcessStat> members, List<ProcessStat> moved) throws IOException {
    MemoryCount count = MemoryCount.of(members, sizes, charges, limitBytes);
    mappedBytes = count.mapped();
    overlapIsOld = false;
    long twice = count.isExact() ? 0 : overlap(members, count.total());
    long held = Math.max(0, count.total() - twice) + charges.bytes();
    heldBytes = held;
    return new Count(held, 0, 0);
  }

  /** Near its limit, the little that others can add to a job might take it over. */
  @Override
  boolean holdsWhileIdle(long idleUntil) throws IOException {
    return heldBytes <= limitBytes / 4 * 3
        && !(overlapIsOld && Self.bootMillis() >= overlapExpires)
        && charges.holdWhileIdle(idleUntil);
  }

  /**
   * How much of a sum is pages that forked processes share. That is slow to find, so it is kept.
   */
  private synchronized long overlap(List<ProcessStat> members, long sum) throws IOException {
    long now = Self.bootMillis();
    if (sum < SMALL_BYTES) {
      return 0;
    }
    overlapIsOld = Math.abs(sum - overlapSum) <= overlapSum / 16 && now < overlapExpires;
    if (!overlapIsOld) {
      overlap = Math.max(0, sum - MemoryCount.proportional(members, charges).total());
      overlapSum = sum;
      overlapExpires = now + Math.max(OVERLAP_MILLIS, 100 * (Self.bootMillis() - now));
    }
    return overlap;
  }

  @Override
  Count finish() {
    return Count.NONE;
  }

  @Override
  FinalUsage remains(Usage usage, boolean processLimitHit) throws IOException {
    OptionalLong size =
        Self.bootMillis() >= youngUntil && KernelLog.oomKills() > earlierKills
            ? KernelLog.sizeWhenKilled(firstPid)
            : OptionalLong.empty();
    return new FinalUsage(
        usage, size.isPresent(), size.orElse(0) > limitBytes, Optional.empty(), processLimitHit);
  }

  @Override
  public boolean needsFrequentCounts() {
    return true;
  }

  @Override
  public long sharedBytes() {
    return mappedBytes + charges.bytes();
  }

  @Override
  public long leftoverBytes() {
    return charges.inheritedBytes();
  }

  @Override
  public void inherit(MemoryMeter endedSubJob) {
    if (endedSubJob instanceof WatchedMemory sub) {
      charges.inherit(sub.charges);
    }
  }
}
