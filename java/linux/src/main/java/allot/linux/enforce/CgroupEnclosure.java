package allot.linux.enforce;

import allot.core.device.DeviceSet;
import allot.core.topology.CpuSet;
import allot.linux.cgroup.Cgroup;
import allot.linux.cgroup.Hierarchy;
import allot.linux.cgroup.Names;
import allot.linux.process.Pidfd;
import allot.linux.process.ProcessStat;
import allot.linux.process.Self;
import allot.linux.sys.KernelText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A job in a cgroup of ours. A limit that has no controller is watched. */
final class CgroupEnclosure extends BaseEnclosure {
  /** A wait can miss its event, if a parent's end removes the cgroup or a process is moved in. */
  private static final int RECHECK_MILLIS = 100;

  private static final int PUT_BACK_ROUNDS = 10;

  private final Tree tree;
  private final Hierarchy hierarchy;
  private final Cgroup slot;
  private final Cgroup leaf;
  private final MovedProcesses moved;
  private final CpuCounter cpu;

  /** Set after a failed move, until whatever it moved is back: that must not be killed. */
  private volatile @Nullable Cgroup owedTo;

  /** Set while its process has been put back after a failed move, and so is not the job. */
  private volatile boolean undone;

  private volatile DeviceSet deniedDevices;

  CgroupEnclosure(EnclosureSpec spec, Tree tree, Cgroup slot) {
    super(
        spec,
        tree.capabilities.cpus(),
        tree.capabilities.memory() == Level.KERNEL
            ? new CgroupMemory(spec, tree.root.cgroup(), slot)
            : new WatchedMemory(spec),
        tree.capabilities.processes());
    this.tree = tree;
    this.hierarchy = tree.root.hierarchy();
    this.slot = slot;
    this.leaf = slot.child(Names.LEAF);
    this.moved = new MovedProcesses(hierarchy, tree.root.cgroup(), processTree, spec);
    this.cpu = new CpuCounter(slot);
    this.deniedDevices = spec.deniedDevices();
  }

  @Override
  public void denyDevices(DeviceSet devices) throws IOException {
    deniedDevices = devices;
    if (slot.exists()) {
      tree.filters.deny(slot, devices);
    }
  }

  @Override
  void admit(Pidfd process) throws IOException {
    int pid = process.id().pid();
    Cgroup origin = hierarchy.cgroupOf(pid);
    requireAlive(process);
    if (origin == null) {
      throw new IOException("process " + pid + " is in a cgroup outside " + hierarchy.top());
    }
    requireDownward(origin);
    // One that is empty may have another's counters and settings.
    boolean isNew = make() || (!slot.isPopulated() && slot.removeTree() && make());
    if (!isNew && !origin.equals(leaf) && slot.isPopulated()) {
      throw new IOException("the cgroup " + slot + " already holds another job's processes");
    }
    try {
      tree.apply(spec, slot, leaf);
      // A slot that an earlier agent made may have that agent's filter.
      if (!deniedDevices.isEmpty() || (!isNew && tree.capabilities.devices() == Level.KERNEL)) {
        tree.filters.deny(slot, deniedDevices);
      }
      memory().begin();
      requireAlive(process);
      tree.mover.move(pid, leaf);
      // cgroup.procs takes a bare number, which meant our process only if that is alive now.
      Cgroup arrived = hierarchy.cgroupOf(pid);
      requireAlive(process);
      if (!leaf.equals(arrived)) {
        throw new IOException(
            "process " + pid + " was moved to " + leaf + ", but is in " + arrived);
      }
      tune(process);
      moved.begin();
      owedTo = null;
      undone = false;
    } catch (IOException e) {
      undo(origin, e);
      throw e;
    }
  }

  @Override
  void gather(Pidfd process) throws IOException {
    int pid = process.id().pid();
    requireAlive(process);
    tree.root.attach(pid, leaf);
    ProcessStat moved = ProcessStat.read(pid);
    if (moved != null && !moved.id().equals(process.id())) {
      // The pid had passed to a stranger, who came from its parent's cgroup.
      Objects.requireNonNullElse(hierarchy.cgroupOf(moved.parent()), hierarchy.top()).adopt(pid);
    }
    requireAlive(process);
    if (!leaf.equals(hierarchy.cgroupOf(pid))) {
      throw new IOException("process " + pid + " did not arrive in " + leaf);
    }
  }

  private boolean make() throws IOException {
    return Names.isSlot(slot.parent().name()) ? slot.make() : tree.root.makeSlot(slot);
  }

  @Override
  public void moveTo(CpuSet cpus) throws IOException {
    super.moveTo(cpus);
    if (!watchesCpus()) {
      slot.write("cpuset.cpus", cpus.toString());
      leaf.write("cpuset.cpus", cpus.toString());
    }
  }

  @Override
  void applyLimits(EnclosureSpec last, EnclosureSpec next) throws IOException {
    boolean onlyBooking =
        next.bookedMib() != last.bookedMib()
            && next.memoryMib() == last.memoryMib()
            && next.cpus().equals(last.cpus())
            && next.cpuWeight() == last.cpuWeight();
    if (memory() instanceof CgroupMemory kernel
        && (next.bookedMib() < last.bookedMib() || next.memoryMib() < last.memoryMib())) {
      kernel.squeeze(last, next);
    }
    if (!onlyBooking) {
      tree.apply(next, slot, leaf);
    }
    if (memory() instanceof CgroupMemory) {
      tree.book(next, slot, leaf);
    }
    if (moved.exist()) {
      moved.throttle(outside(inside()), last.memoryBytes(), next.memoryBytes());
    }
  }

  @Override
  public void freeze(boolean frozen) throws IOException {
    slot.write("cgroup.freeze", frozen ? "1" : "0");
    signalFreezer.set(frozen, () -> outside(inside()));
  }

  @Override
  public boolean hasVanished() throws IOException {
    // A slot that sub-slots still fill cannot be made afresh.
    return !leaf.exists() && !slot.isPopulated();
  }

  @Override
  public boolean recapture(Pidfd process) throws IOException {
    if (!hasVanished() || !process.isAlive()) {
      return false;
    }
    try {
      enter(process);
      // A process that has not been moved yet may fork, so go on until a search finds no other.
      for (boolean moved = true; moved; ) {
        moved = false;
        for (ProcessStat member : processTree.find()) {
          Cgroup at = hierarchy.cgroupOf(member.pid());
          if (at != null && !slot.contains(at) && ProcessStat.read(member.id()) != null) {
            leaf.adopt(member.pid());
            moved |= leaf.equals(hierarchy.cgroupOf(member.pid()));
          }
        }
      }
      return true;
    } catch (IOException e) {
      processTree.kill(Self.bootMillis() + RECHECK_MILLIS);
      throw e;
    }
  }

  private void requireDownward(Cgroup origin) throws IOException {
    Cgroup root = tree.root.cgroup();
    if (!root.contains(origin)) {
      return;
    }
    Cgroup own = root;
    for (String name : root.relativize(origin).split("/", -1)) {
      if (name.isEmpty() || (name.equals(Names.LEAF) && Names.isSlot(own.name()))) {
        break;
      }
      own = own.child(name);
    }
    if (Names.isSlot(own.name()) && !own.contains(slot)) {
      throw new IOException("a process in " + own + " may only be moved below it, not to " + slot);
    }
  }

  void undo(Cgroup origin, IOException failure) {
    owedTo = origin;
    undone = true;
    try {
      if (putBack(origin)) {
        slot.removeTree();
      }
    } catch (IOException e) {
      failure.addSuppressed(e);
    }
  }

  /**
   * Empties the leaf without killing. A stranger was born since we last looked at its pid, and so
   * came from its parent's cgroup.
   */
  private boolean putBack(Cgroup origin) throws IOException {
    for (int round = 0; round < PUT_BACK_ROUNDS; round++) {
      int[] pids = leaf.processes();
      if (pids.length == 0) {
        owedTo = null;
        return true;
      }
      for (int pid : pids) {
        ProcessStat process = ProcessStat.read(pid);
        if (process != null) {
          boolean isOurs = process.id().equals(spec.process()) && !slot.contains(origin);
          Cgroup home = isOurs ? origin : hierarchy.cgroupOf(process.parent());
          (home == null ? origin : home).adopt(pid);
        }
      }
    }
    return false;
  }

  @Override
  public boolean hasMovedProcesses() {
    return moved.exist();
  }

  @Override
  public void expectMovedProcesses(int uid) {
    moved.expect(uid);
  }

  @Override
  boolean looksDeserted() throws IOException {
    return spec.supervisor() != null
        ? super.looksDeserted()
        : !slot.isPopulated() && moved.userHasNoManager();
  }

  @Override
  public boolean needsWatching() {
    return super.needsWatching() || moved.areLikely();
  }

  @Override
  List<ProcessStat> members() throws IOException {
    return moved.exist() ? findAll() : inside();
  }

  @Override
  public List<ProcessStat> findAll() throws IOException {
    List<ProcessStat> all = inside();
    all.addAll(outside(all));
    return all;
  }

  private List<ProcessStat> outside(List<ProcessStat> inside) throws IOException {
    return undone ? List.of() : moved.search(inside);
  }

  private List<ProcessStat> inside() throws IOException {
    List<ProcessStat> members = new ArrayList<>();
    long listed = Self.bootTicks();
    for (int pid : owedTo == null ? listedPids() : List.<Integer>of()) {
      ProcessStat process = ProcessStat.read(pid);
      if (process != null && process.isAlive() && isMember(process, listed)) {
        members.add(process);
      }
    }
    return members;
  }

  /** Most slots hold their leaf alone, and need no walk. */
  private List<Integer> listedPids() throws IOException {
    List<Integer> pids = new ArrayList<>();
    int inSlot;
    try {
      Arrays.stream(slot.processes()).forEach(pids::add);
      inSlot = pids.size();
      Arrays.stream(leaf.processes()).forEach(pids::add);
    } catch (IOException e) {
      return slot.allProcesses(); // which copes with a leaf that has been made threaded
    }
    boolean hasLeaf = pids.size() > inSlot || leaf.exists();
    return hasLeaf && slot.descendants() == 1 ? pids : slot.allProcesses();
  }

  /** Only a process that is younger than the list can have inherited a pid in it. */
  private boolean isMember(ProcessStat process, long listedTicks) throws IOException {
    if (process.id().startTicks() < listedTicks) {
      return true;
    }
    Cgroup cgroup = hierarchy.cgroupOf(process.pid());
    return cgroup != null && slot.contains(cgroup);
  }

  @Override
  public Usage sample() throws IOException {
    EnclosureSpec limits = spec;
    long began = System.nanoTime();
    long cpuMicros = cpu.micros();
    boolean search = moved.searchIsDue(cpuMicros);
    LastSample last = lastSample;
    if (!search && last != null && last.holds(began, cpuMicros, limits, memory())) {
      return lastUsage();
    }
    lastSample = null;
    List<ProcessStat> members = search || needsWatching() ? inside() : new ArrayList<>();
    List<ProcessStat> outside = search ? outside(members) : List.of();
    members.addAll(outside);
    moved.throttle(outside, spec.memoryBytes(), spec.memoryBytes());
    signalFreezer.keepStopped(outside);
    Affinity.putBack(watchesCpus() ? members : outside, limits.cpus());
    int count =
        watchesProcesses() ? threads(members) : (int) KernelText.number(slot.read("pids.current"));
    Usage usage = record(cpuMicros, memory().count(members, outside), count);
    if (!members.isEmpty() && outside.isEmpty()) {
      lastSample = new LastSample(cpuMicros, limits, members);
    }
    return usage;
  }

  @Override
  Optional<FinalUsage> demolish(long timeoutMillis) throws IOException {
    cpu.close();
    Cgroup origin = owedTo;
    if (origin != null && !putBack(origin)) {
      return Optional.empty();
    }
    long deadline = Self.bootMillis() + timeoutMillis;
    if (!deserted && !outside(inside()).isEmpty()) {
      kill();
      if (!processTree.kill(deadline)) {
        return Optional.empty();
      }
    }
    FinalUsage remains = null;
    while (true) {
      boolean populated = slot.isPopulated();
      if (populated) {
        kill();
      } else {
        // The leaf's counters go with it, so a second try must not read them again.
        remains = remains == null ? readRemains() : remains;
        if ((leaf.remove() && slot.remove()) || slot.removeTree()) {
          return Optional.of(remains);
        }
      }
      long left = deadline - Self.bootMillis();
      if (left <= 0) {
        return Optional.empty();
      }
      if (populated) {
        slot.awaitEmpty((int) Math.min(left, RECHECK_MILLIS));
      } else {
        // A sub-slot is being made, or something is mounted here; no event tells when that ends.
        LockSupport.parkNanos(5_000_000);
      }
    }
  }

  private void kill() throws IOException {
    if (!slot.writeIfPresent("cgroup.kill", "1")) {
      // Before Linux 5.14. Frozen processes cannot fork, but can be killed.
      slot.writeIfPresent("cgroup.freeze", "1");
      signalAll(Pidfd.SIGKILL);
    }
  }

  private FinalUsage readRemains() throws IOException {
    boolean forkRefused =
        !watchesProcesses() && KernelText.number(leaf.read("pids.events"), "max") > 0;
    return memory().remains(record(cpu.micros(), memory().finish(), 0), forkRefused);
  }
}
