package allot.agent.engine;

import allot.agent.health.Health;
import allot.agent.loop.EventLoop;
import allot.agent.state.JobFiles;
import allot.agent.state.RecordStore;
import allot.linux.enforce.Enforcer;
import allot.linux.scratch.ScratchSpace;

/** What every step of a job's life works with. */
public record Services(
    EventLoop loop,
    JobHook listener,
    Enforcer enforcer,
    RecordStore records,
    JobFiles files,
    ScratchSpace scratchSpace,
    Health health,
    String bootId) {

  /** The date of this boot, by the clock of {@link #now}. Setting the clock moves it. */
  public static long bootDate() {
    return ClockJumps.bootDate();
  }

  /** The time that policy sees, in seconds since 1970. */
  public static long now() {
    return ClockJumps.nowMillis() / 1000;
  }
}
