package allot.linux.cgroup;

import allot.linux.sys.Descriptor;
import allot.linux.sys.Errno;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The top of one agent's cgroups, locked against any other agent, and the groups below it. */
public final class Root {
  public static final String SUBTREE_CONTROL = "cgroup.subtree_control";

  /** A wrapper outlives its job by a moment. */
  private static final int LAST_WRAPPER_MILLIS = 2000;

  /** Another agent has the root. Unlike other failures, this is no reason to do without one. */
  static final class Taken extends IOException {
    Taken(Cgroup root) {
      super("another agent is using the cgroup " + root + "; stop it, or set another CGROUP_ROOT");
    }
  }

  private final Hierarchy hierarchy;
  private final Cgroup cgroup;

  /** The highest cgroup in which we may enable a controller. */
  private final Cgroup ceiling;

  private final @Nullable SystemdScope scope;
  private final Set<String> controllers = new LinkedHashSet<>();
  private final Set<Cgroup> groups = new HashSet<>();
  private @Nullable Descriptor lock;

  private Root(Hierarchy hierarchy, Cgroup cgroup, Cgroup ceiling, @Nullable SystemdScope scope) {
    this.hierarchy = hierarchy;
    this.cgroup = cgroup;
    this.ceiling = ceiling;
    this.scope = scope;
  }

  /** Takes the cgroup, and makes it if it is missing. */
  static Root take(Hierarchy hierarchy, Cgroup cgroup, Cgroup ceiling, @Nullable SystemdScope scope)
      throws IOException {
    Root root = new Root(hierarchy, cgroup, ceiling, scope);
    try {
      root.establish();
    } catch (IOException e) {
      root.unlock();
      throw e;
    }
    return root;
  }

  private void establish() throws IOException {
    if (scope == null) {
      makeWithParents(cgroup);
    } else if (!cgroup.exists() && !scope.start().equals(cgroup)) {
      throw new IOException("systemd has moved the scope " + cgroup + "; restart the agent");
    }
    if (!cgroup.mayMoveWithin()) {
      throw new IOException("this user may not write the cgroup " + cgroup);
    }
    unlock();
    lock = cgroup.tryLock();
    if (lock == null) {
      throw new Taken(cgroup);
    }
    if (scope != null) {
      scope.settleKeeper(cgroup);
      try {
        scope.leaveSession();
      } catch (IOException noBus) {
        // It serves from the session then, and tells those who submit that it cannot queue.
      }
    }
  }

  private void makeWithParents(Cgroup wanted) throws IOException {
    if (!wanted.equals(hierarchy.top()) && !wanted.exists()) {
      makeWithParents(wanted.parent());
      if (wanted.make()) {
        wanted.markAsOurs();
      }
    }
  }

  public Hierarchy hierarchy() {
    return hierarchy;
  }

  public Cgroup cgroup() {
    return cgroup;
  }

  /** Hands a controller down from the root, and from every group that is prepared afterwards. */
  public synchronized void enable(String controller) throws IOException {
    enable(controller, cgroup);
    controllers.add(controller);
  }

  /** Gives the children of one cgroup a controller, from as far up as is needed and allowed. */
  public synchronized void enable(String controller, Cgroup parent) throws IOException {
    if (parent.readWords(SUBTREE_CONTROL).contains(controller)) {
      return;
    }
    if (!parent.readWords("cgroup.controllers").contains(controller)) {
      if (parent.equals(ceiling)) {
        throw new IOException(parent + " does not offer the " + controller + " controller");
      }
      enable(controller, parent.parent());
    }
    // Enabling cpuset or pids beside processes would succeed, and make the children unusable.
    CgroupEvacuation.vacate(parent);
    parent.write(SUBTREE_CONTROL, "+" + controller);
  }

  /** Makes a top-level slot's directory, and its groups. Returns false if it was there already. */
  public boolean makeSlot(Cgroup slot) throws IOException {
    prepare(slot.parent(), false);
    try {
      return slot.make();
    } catch (IOException e) {
      prepare(slot.parent(), true); // someone may have removed an empty group, or stopped the scope
      return slot.make();
    }
  }

  /** Makes a group's directory, with every controller, unless it is there. */
  public void makeGroup(Cgroup group) throws IOException {
    prepare(group, !group.exists());
  }

  /** Moves a process below the root, even from a login session that only systemd may write. */
  public void attach(int pid, Cgroup destination) throws IOException {
    try {
      destination.adopt(pid);
    } catch (Errno e) {
      if (scope == null || !Errno.isDenied(e.code())) {
        throw e;
      }
      scope.attach(pid, cgroup.relativize(destination));
    }
  }

  /** Makes the cgroup for the wrappers of submitted jobs, unless it is there. */
  public synchronized Cgroup makeWrapperCgroup() throws IOException {
    prepare(cgroup, !cgroup.exists());
    Cgroup wrappers = cgroup.child(Names.WRAPPERS);
    wrappers.make();
    return wrappers;
  }

  private synchronized void prepare(Cgroup group, boolean again) throws IOException {
    if (!again && groups.contains(group)) {
      return;
    }
    if (!group.equals(cgroup)) {
      prepare(group.parent(), again);
      group.make();
      // It passes on whatever protection the root has.
      group.writeIfPresent("memory.low", "max");
    } else if (!cgroup.exists()) {
      establish();
    }
    for (String controller : controllers) {
      enable(controller, group);
    }
    groups.add(group);
  }

  /** Unlocks the root, and leaves it for the next agent. */
  public synchronized void unlock() {
    if (lock != null) {
      lock.close();
      lock = null;
    }
  }

  /** Takes away all that an agent made here. Whatever still holds a job stays, and is an error. */
  public synchronized void remove() throws IOException {
    boolean wholeTreeIsOurs = scope != null || cgroup.isMarkedAsOurs();
    for (String name : cgroup.children()) {
      Cgroup child = cgroup.child(name);
      boolean isOurs = wholeTreeIsOurs || name.equals(Names.UNGROUPED) || groups.contains(child);
      if (isOurs && !Names.isAside(name) && (child.isPopulated() || !child.removeTree())) {
        throw new IOException("cannot remove the cgroup " + child + ": it still holds processes");
      }
    }
    Cgroup wrappers = cgroup.child(Names.WRAPPERS);
    if (wrappers.exists()) {
      wrappers.awaitEmpty(LAST_WRAPPER_MILLIS);
      wrappers.remove();
    }
    if (scope != null) {
      if (cgroup.exists()) {
        scope.stop();
      }
      return;
    }
    for (Cgroup level = cgroup; ceiling.contains(level); level = level.parent()) {
      CgroupEvacuation.undo(level);
      if (!level.isMarkedAsOurs() || !level.remove()) {
        CgroupEvacuation.undo(level.parent());
        return;
      }
    }
  }
}
