package allot.linux.enforce;

import allot.linux.process.Pidfd;
import allot.linux.process.ProcessStat;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;

/** Stops and continues the processes that no cgroup of ours can freeze. */
final class SignalFreezer {
  private static final int SIGCONT = 18;
  private static final int SIGSTOP = 19;

  /** A process may fork between a listing and its signal. Later samples catch what is left. */
  private static final int ROUNDS = 5;

  /** Lists the processes. */
  interface Search {
    List<ProcessStat> run() throws IOException;
  }

  private boolean frozen;

  synchronized void set(boolean freeze, Search search) throws IOException {
    frozen = freeze;
    if (freeze) {
      for (int round = 0; round < ROUNDS; round++) {
        if (!keepStopped(search.run())) {
          return;
        }
      }
      return;
    }
    List<ProcessStat> all = oldestFirst(search.run());
    for (int i = all.size() - 1; i >= 0; i--) {
      Pidfd.trySignal(all.get(i).id(), SIGCONT);
    }
  }

  /** Their owner can continue them, so every sample calls this. Returns whether any ran. */
  synchronized boolean keepStopped(List<ProcessStat> processes) throws IOException {
    boolean any = false;
    for (ProcessStat process : frozen ? oldestFirst(processes) : List.<ProcessStat>of()) {
      if (!process.isStopped()) {
        Pidfd.trySignal(process.id(), SIGSTOP);
        any = true;
      }
    }
    return any;
  }

  /** Parents stop first and continue last, so that a shell never sees its child stopped. */
  private static List<ProcessStat> oldestFirst(List<ProcessStat> processes) {
    return processes.stream()
        .sorted(
            Comparator.<ProcessStat>comparingLong(process -> process.id().startTicks())
                .thenComparingInt(ProcessStat::pid))
        .toList();
  }
}
