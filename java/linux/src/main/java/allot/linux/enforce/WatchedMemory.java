package allot.linux.enforce;

import allot.linux.process.ProcessStat;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** A job's memory where no memory cgroup counts it. */
final class WatchedMemory extends MemoryMeter {
  private final long limitBytes;

  WatchedMemory(EnclosureSpec spec) {
    limitBytes = spec.memoryBytes();
  }

  @Override
  void begin() {}

  @Override
  Count count(List<ProcessStat> members) throws IOException {
    return new Count(MemoryCount.of(members, limitBytes), 0, 0);
  }

  @Override
  Count finish() {
    return Count.NONE;
  }

  @Override
  Remains remains(Usage usage, boolean processLimitHit) {
    return new Remains(usage, false, false, Optional.empty(), processLimitHit);
  }

  @Override
  public long sharedBytes() {
    return 0;
  }

  @Override
  public long leftoverBytes() {
    return 0;
  }
}
