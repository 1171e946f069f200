package allot.linux.enforce;

import allot.linux.process.ProcessStat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Remembers each process's memory by kind, which is costly to read, until its pages change. */
final class ResidentSizes {
  /** In bytes. What is in swap counts as anonymous. */
  record Size(ProcessStat process, long anonymous, long shared) {
    /** The count of pages is approximate, but a process faults on each one that it adds. */
    boolean stillFits(ProcessStat now) {
      return now.id().equals(process.id())
          && now.faults() == process.faults()
          && now.residentPages() == process.residentPages()
          && now.residentPages() > 0; // it is 0 once the first thread has ended
    }
  }

  private volatile List<Size> last = List.of();

  /** In the order given. That seldom changes, and only a process in its old place is known. */
  List<Size> of(List<ProcessStat> processes) throws IOException {
    List<Size> known = last;
    List<Size> sizes = new ArrayList<>(processes.size());
    for (ProcessStat process : processes) {
      int place = sizes.size();
      boolean same = place < known.size() && known.get(place).stillFits(process);
      sizes.add(same ? known.get(place) : MemoryCount.sizeOf(process));
    }
    last = sizes;
    return sizes;
  }
}
