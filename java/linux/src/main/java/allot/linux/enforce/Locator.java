package allot.linux.enforce;

import allot.core.Text;
import allot.core.machine.Host;
import allot.core.resource.Amounts;
import allot.linux.cgroup.Cgroup;
import allot.linux.cgroup.Engines;
import allot.linux.cgroup.Hierarchy;
import allot.linux.cgroup.Names;
import allot.linux.cgroup.OuterLimits;
import allot.linux.cgroup.ProcessCgroups;
import allot.linux.process.Pidfd;
import allot.linux.process.Processes;
import allot.linux.process.Self;
import allot.linux.sys.Native;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds out what holds a caller that does not also hold the agent's jobs. */
final class Locator {
  private static final CallerLocation MOVABLE = new CallerLocation.Movable();

  private final @Nullable Hierarchy hierarchy;
  private final @Nullable Cgroup root;
  private final ProcessCgroups ours;

  /** Where in v2 a job would run: in the root, or with none, beside us. */
  private final @Nullable Cgroup destination;

  private final @Nullable String destinationPath;

  Locator(@Nullable Hierarchy hierarchy, @Nullable Cgroup root) throws IOException {
    this.hierarchy = hierarchy;
    this.root = root;
    this.ours = ProcessCgroups.of(Self.pid());
    if (hierarchy != null && root != null) {
      destination = root;
      destinationPath = hierarchy.pathOf(root);
    } else {
      destination = hierarchy == null ? null : hierarchy.resolve(ours.unified());
      destinationPath = ours.unified();
    }
  }

  CallerLocation locate(Pidfd process, List<String> movableCgroups) throws IOException {
    int pid = process.id().pid();
    ProcessCgroups theirs = ProcessCgroups.of(pid);
    Cgroup cgroup = hierarchy == null ? null : hierarchy.resolve(theirs.unified());
    CallerLocation found = root != null && cgroup != null ? inTree(root, cgroup) : null;
    if (found == null) {
      String holder = holder(pid, theirs, cgroup, movableCgroups);
      holder = holder != null ? holder : obstacle(theirs, cgroup);
      found = holder == null ? MOVABLE : confined(holder, pid, theirs);
    }
    BaseEnclosure.requireAlive(process);
    return found;
  }

  /** As {@link #locate}, where the process to be moved is a child of ours and not the caller. */
  @Nullable String holderOf(int pid, List<String> movableCgroups) throws IOException {
    ProcessCgroups theirs = ProcessCgroups.of(pid);
    Cgroup cgroup = hierarchy == null ? null : hierarchy.resolve(theirs.unified());
    if (root != null && cgroup != null && inTree(root, cgroup) != null) {
      return null;
    }
    String holder = holder(pid, theirs, cgroup, movableCgroups);
    String obstacle = holder != null ? holder : obstacle(theirs, cgroup);
    // A user's own agent cannot move a process out of a login session, but its children are in
    // none.
    boolean freeToMove =
        holder == null
            && Self.uid() != 0
            && hierarchy != null
            && obstacle(ours, hierarchy.cgroupOf(Self.pid())) == null;
    return obstacle == null || freeToMove ? null : Text.printable(obstacle);
  }

  private CallerLocation confined(String holder, int pid, ProcessCgroups theirs)
      throws IOException {
    List<Host.Bound> limits = OuterLimits.above(hierarchy, theirs);
    return new CallerLocation.Confined(
        Text.printable(holder),
        Processes.affinity(pid),
        Host.smallest(limits, Amounts.MEMORY),
        Host.smallest(limits, Amounts.CPUS));
  }

  private static @Nullable CallerLocation inTree(Cgroup root, Cgroup cgroup) {
    if (root.contains(cgroup)) {
      for (Cgroup level = cgroup; !level.equals(root); level = level.parent()) {
        if (Names.isSlot(level.name())) {
          return new CallerLocation.InTree(root.relativize(cgroup));
        }
      }
    }
    return null;
  }

  private @Nullable String holder(
      int pid, ProcessCgroups theirs, @Nullable Cgroup cgroup, List<String> movableCgroups)
      throws IOException {
    String path = theirs.unified();
    if (matches(movableCgroups, path)
        || (cgroup != null && matches(movableCgroups, cgroup.toString()))) {
      return null;
    }
    String engine = path == null ? null : Engines.holding(path, destinationPath);
    if (engine != null) {
      return engine;
    }
    boolean allowed = false;
    for (Map.Entry<String, String> line : theirs.legacy().entrySet()) {
      engine = Engines.holding(line.getValue(), ours.legacy().get(line.getKey()));
      if (engine != null && !matches(movableCgroups, line.getValue())) {
        return engine;
      }
      allowed |= engine != null;
    }
    String namespace = allowed ? null : Processes.deeperPidNamespace(pid);
    if (namespace != null) {
      return "a container (" + namespace + ")";
    }
    return hierarchy == null || cgroup == null || destination == null
        ? null
        : OuterLimits.find(hierarchy, cgroup, destination);
  }

  /** What would make the move fail, or keep us from knowing what it sheds. */
  private @Nullable String obstacle(ProcessCgroups theirs, @Nullable Cgroup cgroup) {
    if (root == null) {
      return null;
    }
    if (cgroup == null || cgroup.toString().indexOf('\uFFFD') >= 0) {
      return "the cgroup " + theirs.unified() + ", which the agent cannot reach";
    }
    Cgroup common = cgroup;
    while (!common.contains(root)) {
      common = common.parent();
    }
    return common.mayMoveWithin()
        ? null
        : "the cgroup " + theirs.unified() + ", which this agent may not move it out of";
  }

  private static boolean matches(List<String> globs, @Nullable String path) {
    for (String glob : globs) {
      String rooted = glob.startsWith("/") || glob.startsWith("*") ? glob : "/" + glob;
      String pattern = rooted.endsWith("/") ? rooted.substring(0, rooted.length() - 1) : rooted;
      if (path != null
          && !glob.isEmpty()
          && Native.matchGlob(Native.bytes(pattern), Native.bytes(path)) == 1) {
        return true;
      }
    }
    return false;
  }
}
