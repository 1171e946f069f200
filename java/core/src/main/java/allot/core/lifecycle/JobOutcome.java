package allot.core.lifecycle;

import allot.core.job.EndCause;
import allot.core.job.ExitStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * What is known so far of how a job ended.
 *
 * @param exit absent unless its wrapper reported it
 * @param memoryKill why a process of it was killed for memory, if one was
 * @param unseen whether its first process ended while no agent ran
 */
public record JobOutcome(
    @Nullable StopReason stop,
    @Nullable Exit exit,
    Interruption interruption,
    List<String> remarks,
    @Nullable EndCause memoryKill,
    boolean unseen) {
  public static final JobOutcome NONE = recovered(null, null, false);

  public static JobOutcome recovered(
      @Nullable StopReason stop, @Nullable Exit exit, boolean unseen) {
    return new JobOutcome(stop, exit, Interruption.NONE, List.of(), null, unseen);
  }

  /** The first reason stands. */
  JobOutcome stopped(StopReason reason) {
    return stop != null
        ? this
        : new JobOutcome(reason, exit, interruption, remarks, memoryKill, unseen);
  }

  JobOutcome reported(@Nullable Exit newExit, Interruption signal) {
    return new JobOutcome(stop, newExit, signal, remarks, memoryKill, unseen);
  }

  JobOutcome noted(String remark, @Nullable EndCause forMemory) {
    List<String> more = new ArrayList<>(remarks);
    if (!more.contains(remark)) {
      more.add(remark);
    }
    EndCause firstKill = memoryKill == null ? forMemory : memoryKill;
    return new JobOutcome(stop, exit, interruption, List.copyOf(more), firstKill, unseen);
  }

  public boolean wasInterrupted() {
    return interruption.signal() != 0 || (exit != null && exit.isInterruption());
  }

  public EndCause cause(boolean oomKillsWholeJob) {
    if (stop != null) {
      return stop.cause();
    }
    if (memoryKill != null && (oomKillsWholeJob || (exit != null && exit.isKill()))) {
      return memoryKill;
    }
    if (exit == null) {
      return unseen ? EndCause.UNSEEN : EndCause.ENDED;
    }
    return exit.bySignal() ? EndCause.SIGNAL : EndCause.EXITED;
  }

  /** What its wrapper is told, and the history keeps. */
  public List<String> reasons() {
    List<String> reasons = new ArrayList<>(remarks);
    if (stop != null) {
      reasons.add(0, stop.message());
    }
    return reasons;
  }

  /** The wrapper's exit status, if not the job's own. */
  public OptionalLong status() {
    if (stop != null && stop.status().isPresent()) {
      return stop.status();
    }
    return memoryKill != null && exit != null && exit.isKill()
        ? OptionalLong.of(ExitStatus.OUT_OF_MEMORY)
        : OptionalLong.empty();
  }
}
