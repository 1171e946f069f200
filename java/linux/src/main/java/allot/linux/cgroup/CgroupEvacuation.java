package allot.linux.cgroup;

import allot.linux.process.ProcessStat;
import allot.linux.process.Processes;
import allot.linux.process.Self;
import allot.linux.process.StarterProcess;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

/**
 * A cgroup cannot both hold processes and hand controllers down. So the agent steps out of the one
 * that it started in, into a child, where every limit of the old one still holds.
 */
final class CgroupEvacuation {
  /** For the children that a process forks while it is being moved. */
  private static final int ROUNDS = 5;

  private CgroupEvacuation() {}

  /** Whether it holds none but this process, its starter and those that started it. */
  static boolean isPossible(Cgroup cgroup) throws IOException {
    if (cgroup.isHierarchyRoot()) {
      return true;
    }
    Set<Integer> ours = new HashSet<>();
    StarterProcess.pidIfAny().ifPresent(ours::add);
    ProcessStat self = ProcessStat.read(Self.pid());
    if (self != null) {
      Processes.lineage(self.id()).forEach(process -> ours.add(process.pid()));
    }
    return Arrays.stream(cgroup.processes()).allMatch(ours::contains);
  }

  /** Makes the cgroup fit to hand controllers down. */
  static void vacate(Cgroup cgroup) throws IOException {
    if (cgroup.isHierarchyRoot() || cgroup.processes().length == 0) {
      return;
    }
    if (!isPossible(cgroup)) {
      throw new IOException(cgroup + " holds other processes");
    }
    Cgroup outside = cgroup.child(Names.OUTSIDE);
    outside.make();
    moveAll(cgroup, outside);
  }

  /** Undoes {@link #vacate}, also an earlier agent's, unless a cgroup needs the controllers. */
  static void undo(Cgroup cgroup) throws IOException {
    Cgroup outside = cgroup.child(Names.OUTSIDE);
    if (!outside.exists() || cgroup.children().size() > 1) {
      return;
    }
    for (String controller : cgroup.readWords(Root.SUBTREE_CONTROL)) {
      cgroup.write(Root.SUBTREE_CONTROL, "-" + controller);
    }
    moveAll(outside, cgroup);
    outside.remove();
  }

  static void moveAll(Cgroup from, Cgroup to) throws IOException {
    for (int round = 0; round < ROUNDS; round++) {
      int[] pids = from.processes();
      if (pids.length == 0) {
        return;
      }
      for (int pid : pids) {
        to.adopt(pid);
      }
    }
    throw new IOException("cannot move every process from " + from + " to " + to);
  }
}
