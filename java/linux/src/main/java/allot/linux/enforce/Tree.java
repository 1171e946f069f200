package allot.linux.enforce;

import allot.core.job.MemoryRange;
import allot.core.topology.CpuSet;
import allot.linux.cgroup.Cgroup;
import allot.linux.cgroup.DelegatedRoot;
import allot.linux.cgroup.Names;
import allot.linux.cgroup.ProcessCgroups;
import allot.linux.cgroup.Root;
import allot.linux.device.SlotFilters;
import allot.linux.host.OfflineCpus;
import allot.linux.process.Self;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.LoggerFactory;

/** An agent's root with the controllers that proved to work there, and how limits are set in it. */
final class Tree {

  static final String THROTTLE = "memory.high";

  final Root root;
  final Capabilities capabilities;
  final Mover mover;
  final ReclaimProtection reclaimProtection;
  final SlotFilters filters;

  /** Those of the agent's CPUs that a cpuset below the root can have. */
  final CpuSet usableCpus;

  private final boolean hasSwapLimit;
  private final boolean onlyThrottles;
  private final String subtreeControl;
  private final AtomicBoolean warnedOfWeights = new AtomicBoolean();

  Tree(Root root, CpuSet cpus) throws IOException {
    this(root, cpus, new SlotFilters(), true);
  }

  /**
   * Tries each controller on a cgroup made for the purpose.
   *
   * @param mayKill whether the kernel may kill for memory; otherwise it only throttles
   */
  private Tree(Root root, CpuSet cpus, SlotFilters filters, boolean mayKill) throws IOException {
    this.root = root;
    this.filters = filters;
    mover = new Mover(root.cgroup());
    reclaimProtection = new ReclaimProtection(root);
    List<String> reasons = new ArrayList<>();
    Cgroup probe = root.cgroup().child(Names.PROBE);
    probe.make();
    try {
      Level memory = attempt("memory", "memory is", probe, "memory.max", "1073741824", reasons);
      Level cpuset = attempt("cpuset", "CPUs are", probe, "cpuset.cpus", cpus.toString(), reasons);
      Level pids =
          attempt("pids", "the number of processes is", probe, "pids.max", "1024", reasons);
      String effective = probe.readLine("cpuset.cpus.effective");
      // An offline CPU is in no cpuset until it is back, and is withheld meanwhile.
      usableCpus =
          cpuset == Level.KERNEL
              ? cpus.intersection(CpuSet.parse(effective).union(OfflineCpus.now()))
              : cpus;
      if (!usableCpus.equals(cpus)) {
        reasons.add(
            "the cgroup "
                + root.cgroup()
                + " has only CPUs "
                + effective
                + " of the agent's "
                + cpus
                + ", so a job on any other is refused; start the agent on the cgroup's CPUs");
      }
      hasSwapLimit = memory == Level.KERNEL && probe.has("memory.swap.max");
      onlyThrottles = memory == Level.KERNEL && !mayKill;
      capabilities =
          new Capabilities(
              cpuset,
              mayKill ? memory : Level.WATCHED,
              pids,
              attemptFilter(probe, reasons),
              true,
              reasons);
      subtreeControl =
          (cpuset == Level.KERNEL ? "+cpuset " : "")
              + (memory == Level.KERNEL ? "+memory " : "")
              + (pids == Level.KERNEL ? "+pids" : "");
    } finally {
      probe.remove();
    }
  }

  /**
   * The tree in a job's cgroup of HTCondor's. A version that makes no slice for the job takes any
   * kill by the kernel below it for the job's own, and would hold the whole pilot.
   */
  Tree below(Cgroup delegated) throws IOException {
    Root taken = DelegatedRoot.take(root.hierarchy(), delegated);
    return new Tree(taken, usableCpus, filters, delegated.name().endsWith(".slice"));
  }

  /** Keeps a slot whose memory is watched from running far past its limit between two samples. */
  void throttle(EnclosureSpec spec, Cgroup slot) throws IOException {
    if (onlyThrottles) {
      slot.write(THROTTLE, Long.toString(spec.memoryBytes()));
    }
  }

  private Level attempt(
      String controller,
      String subject,
      Cgroup probe,
      String file,
      String value,
      List<String> reasons)
      throws IOException {
    try {
      root.enable(controller);
      probe.write(file, value);
      return Level.KERNEL;
    } catch (IOException e) {
      String cause =
          ProcessCgroups.of(Self.pid()).legacyPath(controller) != null
              ? "the "
                  + controller
                  + " controller is on cgroup v1, which allot never writes; boot with"
                  + " systemd.unified_cgroup_hierarchy=1 or cgroup_no_v1=all"
              : e.getMessage() + "; have the " + controller + " controller delegated to the agent";
      reasons.add(subject + " only watched: " + cause);
      return Level.WATCHED;
    }
  }

  private static Level attemptFilter(Cgroup probe, List<String> reasons) {
    try {
      SlotFilters.tryOn(probe);
      return Level.KERNEL;
    } catch (IOException e) {
      reasons.add("devices are only booked: " + e.getMessage());
      return Level.BOOKED;
    }
  }

  /**
   * Sets the limits on a slot's directory, which covers its sub-slots, and again on the leaf that
   * it makes, since some runtimes size themselves by their own cgroup alone.
   */
  void apply(EnclosureSpec spec, Cgroup slot, Cgroup leaf) throws IOException {
    String cpus = spec.cpus().toString();
    String memory = Long.toString(spec.memoryBytes());
    String pids = Long.toString(Math.min(spec.maxProcesses(), EnclosureSpec.MAX_PROCESSES));
    limit(slot, cpus, spec, pids);
    throttle(spec, slot);
    if (!subtreeControl.isEmpty()) {
      slot.write(Root.SUBTREE_CONTROL, subtreeControl);
    }
    leaf.make();
    limit(leaf, cpus, spec, pids);
    if (spec.cpuWeight() > 0) {
      weigh(slot, Integer.toString(Math.min(spec.cpuWeight(), EnclosureSpec.MAX_WEIGHT)));
    }
    if (capabilities.cpus() == Level.KERNEL) {
      Affinity.requireGranted(CpuSet.parse(leaf.readLine("cpuset.cpus.effective")), spec);
    }
    if (capabilities.memory() == Level.KERNEL) {
      // On the leaf alone, so that a payload's death does not take its pilot.
      if (spec.oomKillsWholeJob()) {
        leaf.write("memory.oom.group", "1");
      }
      readBack(slot, "memory.max", memory);
      if (spec.bookedMib() < spec.memoryMib()) {
        book(spec, slot, leaf);
      }
    }
    if (capabilities.processes() == Level.KERNEL) {
      readBack(slot, "pids.max", pids);
    }
  }

  /** Only the slot is throttled: the leaf's limit is what runtimes size themselves by. */
  void book(EnclosureSpec spec, Cgroup slot, Cgroup leaf) throws IOException {
    slot.write(THROTTLE, throttleOf(spec));
    readBack(slot, THROTTLE, throttleOf(spec));
    slot.write(ReclaimProtection.FILE, Long.toString(spec.bookedBytes()));
    leaf.write(ReclaimProtection.FILE, Long.toString(spec.bookedBytes()));
  }

  static String throttleOf(EnclosureSpec spec) {
    return spec.bookedMib() < spec.memoryMib()
        ? Long.toString(MemoryRange.throttleAt(spec.bookedMib()) << 20)
        : "max";
  }

  private void limit(Cgroup cgroup, String cpus, EnclosureSpec spec, String pids)
      throws IOException {
    if (capabilities.cpus() == Level.KERNEL) {
      cgroup.write("cpuset.cpus", cpus);
    }
    if (capabilities.memory() == Level.KERNEL) {
      cgroup.write("memory.max", Long.toString(spec.memoryBytes()));
      cgroup.write(ReclaimProtection.FILE, Long.toString(spec.bookedBytes()));
    }
    if (hasSwapLimit) {
      cgroup.write("memory.swap.max", "0");
    }
    if (capabilities.processes() == Level.KERNEL) {
      cgroup.write("pids.max", pids);
    }
  }

  /** The cpu controller slows the scheduler, so it is enabled only once a slot needs a weight. */
  private void weigh(Cgroup slot, String weight) throws IOException {
    if (slot.writeIfPresent("cpu.weight", weight) || warnedOfWeights.get()) {
      return;
    }
    try {
      root.enable("cpu", slot.parent());
    } catch (IOException e) {
      if (!slot.exists()) {
        throw e;
      }
      warnedOfWeights.set(true);
      LoggerFactory.getLogger(Tree.class)
          .warn("slots share their CPUs without weights: {}", e.getMessage());
      return;
    }
    slot.write("cpu.weight", weight);
  }

  static void readBack(Cgroup cgroup, String file, String written) throws IOException {
    String found = cgroup.readLine(file);
    if (!found.equals(written)) {
      throw new IOException(
          cgroup + "/" + file + " holds \"" + found + "\" in place of " + written);
    }
  }
}
