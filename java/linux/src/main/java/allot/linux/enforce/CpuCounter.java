package allot.linux.enforce;

import allot.linux.cgroup.Cgroup;
import allot.linux.process.Self;
import allot.linux.sys.CpuTime;
import allot.linux.sys.Descriptor;
import allot.linux.sys.KernelText;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A cgroup's CPU time. Opening its file costs more than reading it, so a lasting job's is kept. */
final class CpuCounter {
  private static final int READS_BEFORE_KEEPING = 4;
  private static final int PARTS_OF_THE_DESCRIPTORS = 16;
  private static final AtomicInteger KEPT = new AtomicInteger();

  private final Cgroup cgroup;

  /** The total is the file's first line. */
  private final byte[] start = new byte[40];

  private @Nullable Descriptor file;
  private long reads;

  CpuCounter(Cgroup cgroup) {
    this.cgroup = cgroup;
  }

  /** 0 if the cgroup is missing. */
  synchronized long micros() throws IOException {
    if (++reads == READS_BEFORE_KEEPING) {
      keep();
    }
    int length = file == null ? 0 : CpuTime.readAgain(file.fd(), start);
    if (length < 0) {
      close(); // the cgroup has been removed, and may have been made again
    }
    String text =
        length > 0
            ? new String(start, 0, length, StandardCharsets.ISO_8859_1)
            : cgroup.read("cpu.stat");
    return KernelText.number(text, "usage_usec");
  }

  private void keep() throws IOException {
    if (KEPT.get() < Self.fileLimit() / PARTS_OF_THE_DESCRIPTORS) {
      file = cgroup.open("cpu.stat");
      KEPT.addAndGet(file == null ? 0 : 1);
    }
  }

  /** From now on each reading opens the file. */
  synchronized void close() {
    reads = READS_BEFORE_KEEPING;
    if (file != null) {
      file.close();
      file = null;
      KEPT.decrementAndGet();
    }
  }
}
