package allot.linux.enforce;

import allot.linux.process.ProcessStat;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** A job's memory where no memory cgroup counts it. */
final class WatchedMemory extends MemoryMeter {
  private final int firstPid;
  private final long limitBytes;
  private final SharedCharges charges;
  private volatile long earlierKills;
  private volatile long mappedBytes;

  WatchedMemory(EnclosureSpec spec) {
    firstPid = spec.process().pid();
    limitBytes = spec.memoryBytes();
    charges = new SharedCharges(spec);
  }

  @Override
  void begin() throws IOException {
    earlierKills = KernelLog.oomKills();
    charges.begin();
  }

  @Override
  Count count(List<ProcessStat> members, List<ProcessStat> moved) throws IOException {
    MemoryCount count = MemoryCount.of(members, charges, limitBytes);
    mappedBytes = count.mapped();
    return new Count(count.total() + charges.bytes(), 0, 0);
  }

  @Override
  Count finish() {
    return Count.NONE;
  }

  @Override
  Remains remains(Usage usage, boolean processLimitHit) throws IOException {
    OptionalLong size =
        KernelLog.oomKills() > earlierKills
            ? KernelLog.sizeWhenKilled(firstPid)
            : OptionalLong.empty();
    return new Remains(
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
