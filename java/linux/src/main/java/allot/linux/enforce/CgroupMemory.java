package allot.linux.enforce;

import allot.linux.cgroup.Cgroup;
import allot.linux.cgroup.Names;
import allot.linux.process.ProcessStat;
import allot.linux.sys.Descriptor;
import allot.linux.sys.KernelText;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A job's memory as the kernel's memory controller counts it. */
final class CgroupMemory extends MemoryMeter {
  /** Below this, telling a peak's cache from the rest is not worth reading the statistics. */
  private static final long SMALL_PEAK_BYTES = 8 << 20;

  /** A job that had no room for its program and libraries would read them again and again. */
  private static final long MOST_PROGRAM_BYTES = 256 << 20;

  private final Cgroup root;
  private final Cgroup slot;
  private final Cgroup leaf;
  private final SharedCharges chargesOfMoved;
  private final MemoryPeak peak = new MemoryPeak();

  /** How often each enclosing limit had run out before this job started. */
  private final Map<Cgroup, Long> earlierOoms = new HashMap<>();

  private volatile boolean unsettled = true;

  CgroupMemory(EnclosureSpec spec, Cgroup root, Cgroup slot) {
    super(spec);
    this.chargesOfMoved = new SharedCharges(spec);
    this.root = root;
    this.slot = slot;
    this.leaf = slot.child(Names.LEAF);
  }

  @Override
  void begin() throws IOException {
    for (Cgroup above = slot.parent(); Names.isSlot(above.name()); above = above.parent()) {
      earlierOoms.put(above, ooms(above));
    }
  }

  @Override
  Count count(List<ProcessStat> members, List<ProcessStat> moved) throws IOException {
    MemoryPeak.Reading now = read(KernelText.number(slot.read("memory.peak")));
    unsettled = now.kernelPeak() == 0 || peak.hasRisen(now);
    long held = now.held();
    if (!moved.isEmpty()) {
      held +=
          MemoryCount.of(moved, new ResidentSizes(), chargesOfMoved, limitBytes - held).total()
              + chargesOfMoved.bytes();
    }
    return new Count(held, peak.since(now), now.cache());
  }

  @Override
  Count finish() throws IOException {
    String kernelPeak = slot.read("memory.peak"); // new in Linux 5.19
    if (kernelPeak != null && KernelText.number(kernelPeak) <= SMALL_PEAK_BYTES) {
      return new Count(0, KernelText.number(kernelPeak), 0);
    }
    MemoryPeak.Reading now = read(KernelText.number(kernelPeak));
    if (ownLimitHit(leaf.read("memory.events"))) {
      // To run out, the job had first pushed out all the cache that would go.
      return new Count(0, limitBytes - now.cache(), now.cache());
    }
    return new Count(
        0, kernelPeak == null ? 0 : Math.max(now.held(), peak.since(now)), now.cache());
  }

  private MemoryPeak.Reading read(long kernelPeak) throws IOException {
    return MemoryPeak.Reading.of(kernelPeak, slot.read("memory.stat"));
  }

  @Override
  FinalUsage remains(Usage usage, boolean processLimitHit) throws IOException {
    String events = leaf.read("memory.events");
    boolean killed =
        KernelText.number(events, "oom_kill") > 0
            || KernelText.number(slot.child(Names.CONTAINERS).read("memory.events"), "oom_kill")
                > 0;
    boolean ownLimit = ownLimitHit(events);
    Optional<String> enclosing = killed && !ownLimit ? enclosingLimitHit() : Optional.empty();
    return new FinalUsage(usage, killed, ownLimit, enclosing, processLimitHit);
  }

  /** The leaf and the slot have the same limit, and either may be the one to run out. */
  private boolean ownLimitHit(@Nullable String leafEvents) throws IOException {
    return KernelText.number(leafEvents, "oom") > 0 || ooms(slot) > 0;
  }

  private Optional<String> enclosingLimitHit() throws IOException {
    for (Cgroup above = slot.parent(); !above.equals(root); above = above.parent()) {
      if (ooms(above) > earlierOoms.getOrDefault(above, 0L)) {
        return Optional.of(root.relativize(above));
      }
    }
    return Optional.empty();
  }

  private static long ooms(Cgroup cgroup) throws IOException {
    return KernelText.number(cgroup.read("memory.events.local"), "oom");
  }

  /** The kernel's peak is missing before Linux 5.19, and while it rises, cache can hide a spike. */
  @Override
  public boolean needsFrequentCounts() {
    return unsettled;
  }

  @Override
  public long workingBytes() throws IOException {
    return heldBytes(MOST_PROGRAM_BYTES);
  }

  /** What the kernel cannot take back, and at most so much of the files that are mapped. */
  private long heldBytes(long mostMapped) throws IOException {
    // Cache comes and goes between the reads, and the smaller total goes with either.
    long before = KernelText.number(slot.read("memory.current"));
    String statistics = slot.read("memory.stat");
    long total = Math.min(before, KernelText.number(slot.read("memory.current")));
    long cache = MemoryPeak.Reading.of(0, statistics).cache();
    long mapped =
        KernelText.number(statistics, "file_mapped") - KernelText.number(statistics, "shmem");
    long kept =
        KernelText.number(statistics, "unevictable") + Math.max(0, Math.min(mapped, mostMapped));
    return Math.max(0, total - Math.max(0, cache - kept));
  }

  @Override
  public @Nullable Descriptor openEvents() throws IOException {
    return slot.open("memory.events.local");
  }

  /**
   * Brings the cgroup down to a smaller booking with memory.high, which takes cache and slows the
   * job. A memory.max below what it holds would kill at once.
   */
  void squeeze(EnclosureSpec last, EnclosureSpec next) throws IOException {
    requireRoom(heldBytes(0), next);
    try {
      slot.write(Tree.THROTTLE, Long.toString(next.bookedBytes()));
      requireRoom(heldBytes(0), next);
      long spare = 1 << 20; // charges are batched for each CPU
      if (KernelText.number(slot.read("memory.current")) > next.memoryBytes() + spare) {
        throw new IOException("the files that it has written are not on disk yet; try again");
      }
    } catch (IOException e) {
      slot.write(Tree.THROTTLE, Tree.throttleOf(last));
      throw e;
    }
  }

  @Override
  public long sharedBytes() throws IOException {
    return shared(slot);
  }

  @Override
  public long leftoverBytes() throws IOException {
    return leftoverIn(slot);
  }

  /** The tmpfs and shared memory charged to a cgroup that no job in it accounts for. */
  static long leftoverIn(Cgroup cgroup) throws IOException {
    if (shared(cgroup) >> 20 == 0) {
      return 0;
    }
    // Running jobs write and delete meanwhile. The smaller of two readings errs on the safe side.
    long before = sharedInJobs(cgroup);
    long all = shared(cgroup);
    return Math.max(0, all - Math.min(before, sharedInJobs(cgroup)));
  }

  private static long sharedInJobs(Cgroup parent) throws IOException {
    long bytes = 0;
    for (String name : parent.children()) {
      Cgroup child = parent.child(name);
      // What is not a group is a slot, a slot's leaf, or holds processes that are no job's.
      boolean isGroup = !Names.isSlot(name) && !Names.isSlot(parent.name()) && !Names.isAside(name);
      bytes += isGroup ? sharedInJobs(child) : shared(child);
    }
    return bytes;
  }

  private static long shared(Cgroup cgroup) throws IOException {
    return KernelText.number(cgroup.read("memory.stat"), "shmem");
  }
}
