package allot.linux.process;

import allot.linux.sys.KernelText;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lists processes' children, for one walk down a process tree. */
public final class Children {
  private static final boolean KERNEL_LISTS_THEM = new File("/proc/thread-self/children").exists();

  private final boolean askKernel;
  private @Nullable Map<Integer, List<Integer>> scanned;

  public Children() {
    this(KERNEL_LISTS_THEM);
  }

  /** A kernel built without those lists costs a reading of every process. */
  Children(boolean askKernel) {
    this.askKernel = askKernel;
  }

  /** Zombies included, and roughly the oldest first. */
  public List<Integer> of(ProcessStat parent) throws IOException {
    if (!askKernel) {
      return scan().getOrDefault(parent.pid(), List.of());
    }
    List<Integer> children = new ArrayList<>();
    for (int thread : Processes.threads(parent)) {
      String path = "/proc/" + parent.pid() + "/task/" + thread + "/children";
      for (int child : KernelText.numbers(KernelText.readList(path))) {
        children.add(child);
      }
    }
    return children;
  }

  private Map<Integer, List<Integer>> scan() throws IOException {
    if (scanned == null) {
      scanned = new HashMap<>();
      for (int pid : Processes.all()) {
        ProcessStat process = ProcessStat.read(pid);
        if (process != null) {
          scanned.computeIfAbsent(process.parent(), parent -> new ArrayList<>()).add(pid);
        }
      }
    }
    return scanned;
  }
}
