package allot.linux.enforce;

import allot.linux.process.Children;
import allot.linux.process.Pidfd;
import allot.linux.process.ProcessId;
import allot.linux.process.ProcessStat;
import allot.linux.process.Processes;
import allot.linux.process.Self;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A job's processes, found by ancestry: the first process, the orphans that its supervisor has
 * adopted, those seen before, and the descendants of them all.
 */
final class ProcessTree {
  private static final int NO_SIGNAL = 0;

  /** A process that is waiting on a disk or for its vfork child does not stop. */
  private static final int STOP_MILLIS = 200;

  private static final int RECHECK_MILLIS = 50;
  private static final int CHASE_ATTEMPTS = 16;

  private final ProcessId first;
  private final @Nullable ProcessId supervisor;
  private final String mark;

  /**
   * Whether the wrapper, or with none the first process, has had children from before the job, as
   * when a shell execs it. Only those with the job's mark are then the job's.
   */
  private volatile boolean hasOlderChildren;

  /** Whether a process has joined the job whose orphans the wrapper does not adopt. */
  private volatile boolean hasAttached;

  private boolean soughtLostSinceTheEnd;
  private List<ProcessStat> living = List.of();
  private long cpuTicks;
  private long reapedBeforeTheJob;

  ProcessTree(ProcessId first, @Nullable ProcessId supervisor, String mark) {
    this.first = first;
    this.mark = mark;
    this.supervisor = supervisor;
  }

  /** A wrapper that a shell has exec'ed inherits the time of the shell's earlier children. */
  synchronized void begin() throws IOException {
    ProcessStat wrapper = wrapper();
    reapedBeforeTheJob = wrapper == null ? 0 : wrapper.reapedTicks();
    ProcessStat caller = supervisor == null ? ProcessStat.read(first) : wrapper;
    int ours = supervisor == null ? 0 : 1;
    hasOlderChildren = caller != null && new Children().of(caller).size() > ours;
  }

  /** The safe guess until {@link #begin}, where a cgroup has the job's other processes. */
  void assumeOlderChildren() {
    hasOlderChildren = true;
  }

  /** Whether the wrapper is there to adopt orphans, and has none. It costs three small reads. */
  boolean wrapperHasNoOrphans() throws IOException {
    ProcessStat wrapper = wrapper();
    return wrapper != null
        && !hasAttached
        && List.of(first.pid()).containsAll(new Children().of(wrapper))
        && hasWrapper();
  }

  boolean hasWrapper() throws IOException {
    return wrapper() != null;
  }

  void attach(ProcessStat process) {
    hasAttached = true;
    include(List.of(process));
  }

  /** Adds processes that are known to be the job's. */
  synchronized void include(List<ProcessStat> members) {
    List<ProcessStat> known = new ArrayList<>(members);
    known.addAll(living);
    living = known;
  }

  /**
   * With no wrapper to adopt them, orphans that no walk has met are known by what they inherited.
   */
  void includeMarked(List<Integer> candidates) throws IOException {
    List<ProcessStat> marked = new ArrayList<>();
    for (int pid : candidates) {
      ProcessStat process = pid == Self.pid() ? null : ProcessStat.read(pid);
      if (process != null
          && !process.id().startedBefore(first)
          && Processes.hasInEnvironment(pid, mark)) {
        marked.add(process);
      }
    }
    include(marked);
  }

  /** As {@link #find}, with the orphans that only a look at every process can show. */
  synchronized List<ProcessStat> findAll() throws IOException {
    if (!soughtLostSinceTheEnd && (hasAttached || !hasWrapper())) {
      ProcessStat leader = ProcessStat.read(first);
      soughtLostSinceTheEnd = leader == null || !leader.isAlive();
      includeMarked(Processes.all());
    }
    return find();
  }

  synchronized List<ProcessStat> find() throws IOException {
    new Walk(NO_SIGNAL, Set.of()).run();
    return living;
  }

  /** What the last walk found, and what has been included since. */
  synchronized List<ProcessStat> known() {
    return living;
  }

  /** The most CPU time that any walk has found. */
  synchronized long cpuMicros() {
    return cpuTicks * 1_000_000 / Self.TICKS_PER_SECOND;
  }

  /** Returns whether all are gone by the deadline, which is in {@link Self#bootMillis}. */
  boolean kill(long deadline) throws IOException {
    if (wrapper() != null && !killKnown(deadline)) {
      return false;
    }
    // Asked again, since a wrapper that died meanwhile has let go of the orphans that it had.
    if (wrapper() != null && !hasAttached) {
      return true;
    }
    includeMarked(Processes.all());
    return killKnown(deadline);
  }

  private boolean killKnown(long deadline) throws IOException {
    Set<Integer> met = Set.of(first.pid());
    int restless = 0;
    while (true) {
      Walk walk = killOnce(met, deadline);
      // A newcomer that was already dead may have left a child that this walk could not see.
      if (walk.found.isEmpty() && !walk.metNewcomer) {
        return true;
      }
      long left = deadline - Self.bootMillis();
      if (left <= 0) {
        return false;
      }
      if (!walk.metNewcomer) {
        try (Pidfd dying = Pidfd.open(walk.found.get(0).id()).orElse(null)) {
          if (dying != null) {
            dying.awaitExit((int) Math.min(left, RECHECK_MILLIS));
          }
        }
      }
      if (walk.metNewcomer && ++restless > 1) {
        killTheYoungest();
      }
      met = walk.visited;
    }
  }

  /**
   * A job that forks and exits without pause can outrun a walk, the more so the more zombies it has
   * left. But its one living process is nearly always the machine's youngest.
   */
  private void killTheYoungest() throws IOException {
    ProcessStat wrapper = wrapper();
    for (int attempt = 0; wrapper != null && attempt < CHASE_ATTEMPTS; attempt++) {
      ProcessStat young = ProcessStat.read(Processes.youngest());
      if (young != null
          && (isAdopted(young, wrapper) || isAdopted(ProcessStat.read(young.parent()), wrapper))) {
        Pidfd.trySignal(young.id(), Pidfd.SIGKILL);
      }
    }
  }

  private boolean isAdopted(@Nullable ProcessStat process, ProcessStat wrapper) {
    return process != null
        && process.parent() == wrapper.pid()
        && process.pid() != Self.pid()
        && !isStranger(process);
  }

  /** Whether a child of the wrapper's, or with none the first process's, is no part of the job. */
  private boolean isStranger(ProcessStat child) {
    if (child.exitSignal() == 0 && supervisor != null) {
      return true; // its signal probe, since the kernel gives every orphan SIGCHLD
    }
    if (child.id().startedBefore(first)) {
      hasOlderChildren = true;
      return true;
    }
    return hasOlderChildren && child.isAlive() && !Processes.hasInEnvironment(child.pid(), mark);
  }

  private synchronized Walk killOnce(Set<Integer> met, long deadline) throws IOException {
    if (wrapper() == null) {
      stopAll(Math.min(deadline, Self.bootMillis() + STOP_MILLIS));
    }
    return new Walk(Pidfd.SIGKILL, met).run();
  }

  /** With no subreaper, a child forked just before its parent is killed would be lost. */
  private void stopAll(long deadline) throws IOException {
    List<ProcessStat> all = find();
    // An interactive shell would report a stop in place of the death.
    if (all.isEmpty() || (all.size() == 1 && all.get(0).hasTerminal())) {
      return;
    }
    while (!allStopped(new Walk(Pidfd.SIGSTOP, Set.of()).run().found)
        && Self.bootMillis() < deadline) {
      LockSupport.parkNanos(1_000_000);
    }
  }

  private static boolean allStopped(List<ProcessStat> processes) {
    for (ProcessStat process : processes) {
      if (!process.isStopped()) {
        return false;
      }
    }
    return true;
  }

  private @Nullable ProcessStat wrapper() throws IOException {
    ProcessStat wrapper = supervisor == null ? null : ProcessStat.read(supervisor);
    return wrapper != null && wrapper.isAlive() ? wrapper : null;
  }

  /** One pass over the tree, which signals each process as soon as its children are known. */
  private final class Walk {
    private record Lead(int pid, long listedTicks, boolean inDoubt) {}

    private final int signal;
    private final Set<Integer> met;
    private final Children children = new Children();
    private final Deque<Lead> leads = new ArrayDeque<>();
    private final Set<Integer> visited = new HashSet<>();
    private final List<ProcessStat> found = new ArrayList<>();
    private final int agent = Self.pid();
    private boolean metNewcomer;
    private long ticks;

    Walk(int signal, Set<Integer> met) {
      this.signal = signal;
      this.met = met;
    }

    /** The supervisor comes last, so that it has the children of any found dead before it. */
    Walk run() throws IOException {
      // Read first, since it grows by the time of a process that it reaps after we have counted it.
      ProcessStat wrapper = wrapper();
      revisit(first);
      for (ProcessStat known : living) {
        revisit(known.id());
      }
      if (wrapper != null) {
        ticks += wrapper.reapedTicks() - reapedBeforeTheJob;
        list(wrapper, true);
        followLeads();
      }
      living = found;
      cpuTicks = Math.max(cpuTicks, ticks);
      return this;
    }

    private void revisit(ProcessId id) throws IOException {
      ProcessStat process = visited.contains(id.pid()) ? null : ProcessStat.read(id);
      if (process != null) {
        visited.add(id.pid());
        visit(process);
        followLeads();
      }
    }

    /** The youngest first: a job that forks and exits without pause is only ever alive there. */
    private void followLeads() throws IOException {
      for (Lead lead; (lead = leads.pollLast()) != null; ) {
        if (lead.pid() == agent || visited.contains(lead.pid())) {
          continue;
        }
        ProcessStat process = ProcessStat.read(lead.pid());
        // One that started after it was listed has only inherited the pid.
        boolean isListed = process != null && process.id().startTicks() <= lead.listedTicks();
        if (process != null && lead.inDoubt() && isStranger(process)) {
          continue;
        }
        visited.add(lead.pid());
        metNewcomer |= !met.contains(lead.pid());
        if (process != null && isListed) {
          visit(process);
        }
      }
    }

    private void visit(ProcessStat process) throws IOException {
      ticks += process.ownTicks() + process.reapedTicks();
      if (process.isAlive()) {
        found.add(process);
        list(process, supervisor == null && process.id().equals(first));
        if (signal != NO_SIGNAL) {
          Pidfd.trySignal(process.id(), signal);
        }
      }
    }

    private void list(ProcessStat parent, boolean inDoubt) throws IOException {
      List<Integer> pids = children.of(parent);
      long now = Self.bootTicks() + 1;
      for (int pid : pids) {
        leads.add(new Lead(pid, now, inDoubt));
      }
    }
  }
}
