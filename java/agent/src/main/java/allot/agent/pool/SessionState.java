package allot.agent.pool;

import allot.core.pool.Checkpoint;
import allot.core.pool.PoolSettings;
import allot.core.pool.PoolView;
import allot.core.pool.RemoteState;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What one {@link Session} passes on to the next. Other threads read only the volatile fields. */
final class SessionState {
  final PoolSettings settings;
  final String identity;
  final String run = UUID.randomUUID().toString();
  final ChargeSynchronizer.Listener listener;
  final Map<Long, Boolean> answered = new HashMap<>();
  long lastWritten;
  long distrustUntil = Long.MIN_VALUE;

  /** The last session's view, and the one from before etcd lost its data. */
  @Nullable PoolView lastView;

  @Nullable PoolView lostView;
  volatile Checkpoint checkpoint;
  volatile PoolStatus reported;

  /** The endpoints to try before a new agent goes by the caps of its checkpoint. */
  private int untried;

  SessionState(
      PoolSettings settings,
      String identity,
      Checkpoint checkpoint,
      ChargeSynchronizer.Listener listener) {
    this.settings = settings;
    this.identity = identity;
    this.checkpoint = checkpoint;
    this.listener = listener;
    this.untried = settings.endpoints().size();
    this.reported = PoolStatus.connecting(checkpoint);
  }

  /** The caps that were last seen stay in force. */
  void reportOutage(String why) {
    RemoteState last =
        --untried == 0 ? RemoteState.NONE.under(checkpoint.caps()) : reported.remote();
    publish(PoolStatus.disconnected(last, why));
  }

  /** Reports what a session has read from etcd. */
  void report(PoolStatus status) {
    untried = 0;
    publish(status);
  }

  private void publish(PoolStatus status) {
    answered.putAll(status.answers());
    if (!status.equals(reported)) {
      reported = new PoolStatus(status.remote(), status.member(), status.outage(), Map.of());
      listener.status().accept(status);
    }
  }
}
