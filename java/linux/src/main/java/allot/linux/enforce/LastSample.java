package allot.linux.enforce;

import allot.linux.process.ProcessStat;
import allot.linux.process.Self;
import java.io.IOException;
import java.util.List;

/**
 * What a walk of a watched job found. A job that has not run since then cannot have forked or
 * grown, so one reading of its CPU time stands in for the next walk.
 */
final class LastSample {
  /** Others can change an idle job's pages, as khugepaged does, or its CPUs. */
  private static final long RECHECK_MILLIS = 10_000;

  final List<ProcessStat> members;

  private final long cpuTime;
  private final EnclosureSpec spec;
  private volatile long checkedAt = Self.bootMillis();

  /** The time must have been read before the walk, or what ran during it could be missed. */
  LastSample(long cpuTime, EnclosureSpec spec, List<ProcessStat> members) {
    this.cpuTime = cpuTime;
    this.spec = spec;
    this.members = members;
  }

  /**
   * Whether a walk would find the same.
   *
   * @param began the {@link System#nanoTime} just before the CPU time was read
   */
  boolean holds(long began, long cpuTimeNow, EnclosureSpec specNow, MemoryMeter memory)
      throws IOException {
    if (cpuTimeNow != cpuTime || !specNow.equals(spec) || !memory.holdsWhileIdle(began)) {
      return false;
    }
    long now = Self.bootMillis();
    if (now - checkedAt >= RECHECK_MILLIS) {
      for (ProcessStat member : members) {
        if (!member.equals(ProcessStat.read(member.pid()))) {
          return false;
        }
      }
      Affinity.putBack(members, spec.cpus());
      checkedAt = now;
    }
    return true;
  }
}
