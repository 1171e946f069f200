package allot.linux.enforce;

import allot.linux.sys.KernelText;
import org.jspecify.annotations.Nullable;

/**
 * Takes the cache out of the kernel's peak, which has it in. The peak catches what samples miss,
 * but says nothing of when, so each rise is set against the cache on both sides of it.
 */
final class MemoryPeak {
  /**
   * A cgroup's memory at one moment, in bytes.
   *
   * @param held anonymous memory and tmpfs, which cannot be taken back
   * @param cache files' pages and the kernel's index of them, which can
   */
  record Reading(long kernelPeak, long held, long cache) {
    static Reading of(long kernelPeak, @Nullable String statistics) {
      long shared = KernelText.number(statistics, "shmem");
      long files = Math.max(0, KernelText.number(statistics, "file") - shared);
      return new Reading(
          kernelPeak,
          KernelText.number(statistics, "anon") + shared,
          files + KernelText.number(statistics, "slab_reclaimable"));
    }
  }

  private Reading last = new Reading(0, 0, 0);

  synchronized boolean hasRisen(Reading now) {
    return now.kernelPeak() > last.kernelPeak();
  }

  /** The peak without cache since the last reading, or 0 if the kernel's has not risen. */
  synchronized long since(Reading now) {
    Reading before = last;
    last = now;
    return now.kernelPeak() > before.kernelPeak()
        ? Math.max(0, now.kernelPeak() - Math.max(before.cache(), now.cache()))
        : 0;
  }
}
