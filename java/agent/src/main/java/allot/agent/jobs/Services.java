package allot.agent.jobs;

import allot.agent.loop.EventLoop;
import allot.agent.state.JobFiles;
import allot.agent.state.RecordStore;
import allot.linux.enforce.Enforcer;
import java.nio.file.Path;

/**
 * What every step of a job's life works with.
 *
 * @param defaultExecute where scratch directories go if EXECUTE is not set
 */
public record Services(
    EventLoop loop,
    Enforcer enforcer,
    RecordStore records,
    JobFiles files,
    Path defaultExecute,
    String bootId) {

  /** The time that policy sees, in seconds since 1970. */
  public static long now() {
    return System.currentTimeMillis() / 1000;
  }
}
