package allot.agent.pool;

import allot.core.pool.Caps;
import allot.core.pool.Checkpoint;
import allot.core.pool.RemoteState;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The pool as this agent last saw it.
 *
 * @param member whether this agent is connected, and holds its name
 * @param outage why nothing can be granted, if nothing can; no request is answered meanwhile
 * @param answers to requests for charges, by their ids
 */
public record PoolStatus(
    RemoteState remote, boolean member, @Nullable String outage, Map<Long, Boolean> answers) {
  static final String CONNECTING = "the agent is still connecting to etcd";

  public static PoolStatus disconnected(RemoteState remote, String outage) {
    return new PoolStatus(remote, false, outage, Map.of());
  }

  /** That of a new agent, where any job may be under a cap that it has yet to read. */
  static PoolStatus connecting(Checkpoint checkpoint) {
    return disconnected(RemoteState.NONE.under(checkpoint.caps()).under(Caps.UNKNOWN), CONNECTING);
  }
}
