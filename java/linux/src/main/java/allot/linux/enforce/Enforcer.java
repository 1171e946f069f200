package allot.linux.enforce;

import allot.core.topology.CpuSet;
import allot.linux.cgroup.Cgroup;
import allot.linux.cgroup.DelegatedRoot;
import allot.linux.cgroup.Hierarchy;
import allot.linux.cgroup.Names;
import allot.linux.cgroup.Root;
import allot.linux.cgroup.RootFinder;
import allot.linux.cgroup.Systemd;
import allot.linux.process.Caller;
import allot.linux.process.Self;
import allot.linux.sys.KernelText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Holds jobs to their shares by the best means that this machine gives this agent. */
public final class Enforcer {
  /**
   * What decides where the cgroups go.
   *
   * @param cgroupRoot {@code CGROUP_ROOT}: absolute, or relative to the v2 mount
   * @param previousRoot what {@link #root} was for the last agent of this state in this boot
   * @param cpus those that the agent hands out
   */
  public record Options(
      Optional<String> cgroupRoot,
      Path stateDirectory,
      Optional<String> previousRoot,
      CpuSet cpus,
      Map<String, String> environment) {}

  private final @Nullable Tree tree;
  private final Capabilities capabilities;
  private final CpuSet usableCpus;
  private final Locator locator;

  private Enforcer(
      @Nullable Tree tree, Capabilities capabilities, CpuSet usableCpus, Locator locator) {
    this.tree = tree;
    this.capabilities = capabilities;
    this.usableCpus = usableCpus;
    this.locator = locator;
  }

  /** Fails only if {@code CGROUP_ROOT} or the previous root is unusable, or another agent's. */
  public static Enforcer open(Options options) throws IOException {
    Root root;
    try {
      root =
          RootFinder.find(
              options.cgroupRoot(),
              options.previousRoot(),
              options.stateDirectory(),
              options.environment());
    } catch (RootFinder.NoRoot e) {
      return withoutCgroups(options, String.valueOf(e.getMessage()));
    }
    try {
      Tree tree = new Tree(root, options.cpus());
      return new Enforcer(
          tree, tree.capabilities, tree.usableCpus, new Locator(root.hierarchy(), root.cgroup()));
    } catch (IOException e) {
      if (options.cgroupRoot().isPresent() || options.previousRoot().isPresent()) {
        root.unlock();
        throw e;
      }
      release(root, true);
      return withoutCgroups(
          options, e.getMessage() + "; set CGROUP_ROOT to a cgroup that can have children");
    }
  }

  private static Enforcer withoutCgroups(Options options, String why) throws IOException {
    List<String> reasons =
        List.of("every limit is only watched, and devices are only booked: " + why);
    Capabilities watched =
        new Capabilities(Level.WATCHED, Level.WATCHED, Level.WATCHED, Level.BOOKED, false, reasons);
    return new Enforcer(null, watched, options.cpus(), new Locator(Hierarchy.unified(), null));
  }

  public Capabilities capabilities() {
    return capabilities;
  }

  /** The options' CPUs, less any that the root's cpuset lacks. A job on those would be refused. */
  public CpuSet usableCpus() {
    return usableCpus;
  }

  /** The absolute directory of the agent's cgroups, if it has any. */
  public Optional<String> root() {
    return tree == null ? Optional.empty() : Optional.of(tree.root.cgroup().toString());
  }

  /**
   * Finds out whether the caller is in a slot, free to be moved, or held by something else.
   *
   * @param movableCgroups {@code MOVABLE_CGROUPS}
   * @throws IOException also if the caller has ended
   */
  public CallerLocation locate(Caller caller, List<String> movableCgroups) throws IOException {
    return locator.locate(caller.process(), movableCgroups);
  }

  /** What holds the caller, to follow "inside", if no child of ours may be started for it. */
  public Optional<String> holderOf(Caller caller, List<String> movableCgroups) throws IOException {
    return Optional.ofNullable(locator.holderOf(caller.process().id().pid(), movableCgroups));
  }

  /** The directory of the cgroup that a submitted job's wrapper joins, if it should leave ours. */
  public Optional<String> wrapperCgroup() throws IOException {
    Optional<Cgroup> cgroup =
        tree == null ? Systemd.legacyWrapperCgroup() : Optional.of(tree.root.makeWrapperCgroup());
    return cgroup.map(Cgroup::toString);
  }

  /** Says that a job is likely to be moved in a moment. It never blocks, and may be in vain. */
  public void expectMove(Executor elsewhere) {
    if (tree != null) {
      tree.mover.expectMove(elsewhere);
    }
  }

  /**
   * Touches nothing yet, and is the same for a new job and an adopted one. If the agent has lost
   * its root since the job started, ancestry stands in for the cgroup.
   */
  public Enclosure enclosure(EnclosureSpec spec) {
    String cgroup = spec.cgroup();
    return cgroup == null || tree == null
        ? new AncestryEnclosure(spec)
        : new CgroupEnclosure(spec, tree, tree.root.cgroup().child(cgroup));
  }

  /** Whether sub-slots can be made below a cgroup that HTCondor has made for this user's job. */
  public boolean canDivide(String directory, int uid) {
    return tree != null && Self.uid() == 0 && DelegatedRoot.isDelegatedTo(directory, uid);
  }

  /** For a job that stays in such a cgroup, or for a sub-slot whose cgroup is relative to it. */
  public Enclosure enclosureIn(String directory, EnclosureSpec spec) {
    Tree own = tree;
    if (own == null) {
      return new AncestryEnclosure(spec);
    }
    Cgroup around = DelegatedRoot.cgroupAt(directory);
    if (spec.cgroup() == null) {
      return new AncestryEnclosure(spec, devices -> own.filters.deny(around, devices));
    }
    try {
      Tree below = own.below(around);
      return new CgroupEnclosure(spec, below, around.child(spec.cgroup()));
    } catch (IOException e) {
      LoggerFactory.getLogger(Enforcer.class)
          .warn("a sub-slot of {} is only watched: {}", directory, e.getMessage());
      return new AncestryEnclosure(spec);
    }
  }

  /** Absent unless the kernel holds memory. */
  public Optional<GroupLimits> groupLimits() {
    return tree == null || capabilities.memory() != Level.KERNEL
        ? Optional.empty()
        : Optional.of(new GroupLimits(tree.root));
  }

  /** Has the kernel take memory from the rest of the machine before it takes jobs' file cache. */
  public void protectFromReclaim(long grantedMib) throws IOException {
    if (tree != null && capabilities.memory() == Level.KERNEL) {
      tree.reclaimProtection.set(grantedMib << 20);
    }
  }

  /** The tmpfs and shared memory that ended jobs have left, as far as the kernel knows. */
  public long leftoverMib() throws IOException {
    return tree == null || capabilities.memory() != Level.KERNEL
        ? 0
        : CgroupMemory.leftoverIn(tree.root.cgroup()) >> 20;
  }

  /** How many removed cgroups below the root the kernel still keeps, if there is a root. */
  public OptionalLong dyingCgroups() throws IOException {
    return tree == null
        ? OptionalLong.empty()
        : OptionalLong.of(
            KernelText.number(tree.root.cgroup().read("cgroup.stat"), "nr_dying_descendants"));
  }

  /** Every slot's directory ({@code slot} and a digit), relative to the root, parents first. */
  public List<String> slotCgroups() throws IOException {
    List<String> slots = new ArrayList<>();
    if (tree != null) {
      collectSlots(tree.root.cgroup(), tree.root.cgroup(), slots);
    }
    return slots;
  }

  private static void collectSlots(Cgroup root, Cgroup parent, List<String> slots)
      throws IOException {
    for (String name : parent.children()) {
      Cgroup child = parent.child(name);
      if (Names.isSlot(name)) {
        slots.add(root.relativize(child));
      }
      // What a job makes below its leaf is its own, whatever the names.
      if (Names.isSlot(name) ? !holdsOnlyItsLeaf(child) : !Names.isSlot(parent.name())) {
        collectSlots(root, child, slots);
      }
    }
  }

  /** Most slots do, and asking costs less than listing their files. */
  private static boolean holdsOnlyItsLeaf(Cgroup slot) throws IOException {
    return slot.descendants() == 1 && slot.has(Names.LEAF);
  }

  /** The directories below the root that hold processes, and are in no slot. */
  public List<String> foreignCgroups() throws IOException {
    List<String> found = new ArrayList<>();
    if (tree != null) {
      collectForeign(tree.root.cgroup(), found);
    }
    return found;
  }

  private static void collectForeign(Cgroup parent, List<String> found) throws IOException {
    for (String name : parent.children()) {
      Cgroup child = parent.child(name);
      // A threaded cgroup refuses to list processes: they are in the domain above it.
      if (!Names.isSlot(name)
          && !Names.isAside(name)
          && !child.readLine("cgroup.type").equals("threaded")) {
        if (child.processes().length > 0) {
          found.add(child.toString());
        }
        collectForeign(child, found);
      }
    }
  }

  /** What one of {@link #slotCgroups} can be using. */
  public UsageBound holdingOf(String cgroup) throws IOException {
    return UsageBound.of(Objects.requireNonNull(tree).root.cgroup().child(cgroup));
  }

  /** Removes a stray and all below it unless it holds processes; returns whether it is gone. */
  public boolean removeIfEmpty(String cgroup) throws IOException {
    if (tree == null) {
      return true;
    }
    Cgroup stray = tree.root.cgroup().child(cgroup);
    return !stray.isPopulated() && stray.removeTree();
  }

  /**
   * Lets go of the root.
   *
   * @param removeRoot whether to take away all that agents have made, once the jobs are gone
   */
  public void close(boolean removeRoot) throws IOException {
    if (tree != null) {
      tree.filters.close();
      release(tree.root, removeRoot);
    }
  }

  private static void release(Root root, boolean remove) throws IOException {
    try {
      if (remove) {
        root.remove();
      }
    } finally {
      root.unlock();
    }
  }
}
