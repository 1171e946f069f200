package allot.linux.host;

import allot.linux.sys.KernelText;
import java.io.IOException;

/**
 * The machine's memory now, from {@code /proc/meminfo}.
 *
 * @param usableBytes all but the huge pages, which ordinary allocations cannot have
 * @param sharedBytes tmpfs and every kind of shared memory
 */
public record MemoryInfo(long usableBytes, long sharedBytes) {
  public static MemoryInfo now() throws IOException {
    String text = KernelText.read("/proc/meminfo");
    return new MemoryInfo(
        (KernelText.number(text, "MemTotal:") - KernelText.number(text, "Hugetlb:")) << 10,
        KernelText.number(text, "Shmem:") << 10);
  }
}
