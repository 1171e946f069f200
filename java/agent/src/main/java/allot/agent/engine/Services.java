package allot.agent.engine;

import allot.agent.health.Health;
import allot.agent.loop.Clock;
import allot.agent.loop.EventLoop;
import allot.agent.state.ExitFiles;
import allot.agent.state.JobFiles;
import allot.agent.state.RecordStore;
import allot.linux.enforce.Enforcer;
import allot.linux.scratch.ScratchSpace;

/** What every step of a job's life works with. */
public record Services(
    EventLoop loop,
    Enforcer enforcer,
    RecordStore records,
    JobFiles files,
    ExitFiles exits,
    ScratchSpace scratchSpace,
    Health health,
    String bootId) {

  public Clock clock() {
    return loop.clock();
  }
}
