package allot.linux.enforce;

import allot.core.topology.CpuSet;
import allot.linux.process.Pidfd;
import allot.linux.process.ProcessStat;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What does not depend on how a job's processes are found. */
abstract class BaseEnclosure implements Enclosure {
  /** Keeps a deadline from overflowing. */
  private static final long MAX_TIMEOUT_MILLIS = 1L << 40;

  volatile EnclosureSpec spec;
  final ProcessTree processTree;

  /** Set once the job is known to have no process left. */
  volatile boolean deserted;

  /** Null where the next sample must look at every process. */
  volatile @Nullable LastSample lastSample;

  final SignalFreezer signalFreezer = new SignalFreezer();

  private final Level cpus;
  private final MemoryMeter memory;
  private final Level processes;

  /** Orders entering and destroying. Sampling and signalling do not wait for either. */
  private final Object lifeCycle = new Object();

  private boolean closed;
  private @Nullable FinalUsage remains;
  private Usage usage = Usage.NONE;

  BaseEnclosure(EnclosureSpec spec, Level cpus, MemoryMeter memory, Level processes) {
    this.spec = spec;
    this.processTree = new ProcessTree(spec.process(), spec.supervisor(), spec.mark());
    this.cpus = cpus;
    this.memory = memory;
    this.processes = processes;
  }

  abstract void admit(Pidfd process) throws IOException;

  /** Puts an attached process where the job's others are. */
  void gather(Pidfd process) throws IOException {}

  /** The job's living processes. */
  abstract List<ProcessStat> members() throws IOException;

  boolean looksDeserted() throws IOException {
    return processTree.wrapperHasNoOrphans();
  }

  abstract Optional<FinalUsage> demolish(long timeoutMillis) throws IOException;

  @Override
  public final void enter(Pidfd process) throws IOException {
    synchronized (lifeCycle) {
      if (closed) {
        throw new IOException("the job was ended before it could start");
      }
      processTree.begin();
      admit(process);
    }
  }

  @Override
  public final void attach(Pidfd process) throws IOException {
    synchronized (lifeCycle) {
      ProcessStat stat = ProcessStat.read(process.id());
      if (closed || stat == null) {
        throw new IOException(closed ? "the job has ended" : "the process has ended");
      }
      gather(process);
      tune(process);
      deserted = false;
      processTree.attach(stat);
      lastSample = null;
    }
  }

  @Override
  public final Optional<FinalUsage> destroy(long timeoutMillis) throws IOException {
    synchronized (lifeCycle) {
      closed = true;
      if (remains == null) {
        remains = demolish(Math.min(timeoutMillis, MAX_TIMEOUT_MILLIS)).orElse(null);
      }
      return Optional.ofNullable(remains);
    }
  }

  /** Watched CPUs follow at the next sample. */
  @Override
  public void moveTo(CpuSet other) throws IOException {
    synchronized (lifeCycle) {
      spec = spec.on(other);
    }
  }

  @Override
  public final void resize(EnclosureSpec next) throws IOException {
    synchronized (lifeCycle) {
      EnclosureSpec last = spec;
      boolean lower = next.bookedMib() < last.bookedMib() || next.memoryMib() < last.memoryMib();
      if (lower && watchesMemory()) {
        MemoryMeter.requireRoom(sample().memoryBytes(), next);
      }
      applyLimits(last, next);
      spec = next;
      memory.limitBytes = next.memoryBytes();
      if (!next.cpus().equals(last.cpus()) && (watchesCpus() || hasMovedProcesses())) {
        Affinity.move(members(), last.cpus(), next.cpus());
      }
    }
  }

  /** Tells the kernel of new limits, where it holds the job to any. */
  void applyLimits(EnclosureSpec last, EnclosureSpec next) throws IOException {}

  @Override
  public final long memoryLimitBytes() {
    return spec.memoryBytes();
  }

  @Override
  public final boolean watchesCpus() {
    return cpus != Level.KERNEL;
  }

  @Override
  public final boolean watchesMemory() {
    return memory instanceof WatchedMemory || hasMovedProcesses();
  }

  @Override
  public final MemoryMeter memory() {
    return memory;
  }

  @Override
  public final boolean watchesProcesses() {
    return processes != Level.KERNEL || hasMovedProcesses();
  }

  @Override
  public final boolean isDeserted() {
    try {
      deserted = !hasMovedProcesses() && looksDeserted();
      return deserted;
    } catch (IOException e) {
      return false;
    }
  }

  @Override
  public final List<Integer> pids() throws IOException {
    return members().stream().map(ProcessStat::pid).toList();
  }

  @Override
  public final void signalAll(int signal) throws IOException {
    for (ProcessStat member : members()) {
      Pidfd.trySignal(member.id(), signal);
    }
  }

  @Override
  public final void killLargestProcess() throws IOException {
    OomScore.killWorst(members(), spec.memoryBytes());
  }

  /** Sets what the first process hands down to all the others. */
  final void tune(Pidfd process) throws IOException {
    int pid = process.id().pid();
    if (watchesCpus()) {
      Affinity.pin(pid, spec);
    } else {
      Affinity.followCpuset(pid);
    }
    OomScore.adjust(pid, spec, !watchesMemory());
  }

  final synchronized Usage lastUsage() {
    return usage;
  }

  final synchronized Usage record(long cpuMicros, MemoryMeter.Count bytes, int count) {
    usage = usage.then(cpuMicros, bytes, count);
    return usage;
  }

  static void requireAlive(Pidfd process) throws IOException {
    if (!process.isAlive()) {
      throw new IOException("process " + process.id().pid() + " ended before its job could start");
    }
  }

  static int threads(List<ProcessStat> members) {
    int threads = 0;
    for (ProcessStat member : members) {
      threads += member.threads();
    }
    return threads;
  }
}
