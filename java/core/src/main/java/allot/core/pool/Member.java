package allot.core.pool;

import allot.classad.ClassAd;
import allot.core.InputException;
import java.util.Optional;

/**
 * One agent's part in a pool, for as long as one connection lasts.
 *
 * @param identity stays the same when the agent restarts
 * @param run is new each time that it starts
 * @param lease is new for each connection
 */
public record Member(String name, String identity, String run, long lease) {
  String presence() {
    return Document.of(ClassAd.builder().put("Run", run).put("Lease", Long.toHexString(lease)));
  }

  /**
   * Why this agent must not write under its name, if it must not. A name is free if its last holder
   * is silent and holds nothing.
   *
   * @param hasJoined whether this run has written before, so that another run is no predecessor
   */
  public Optional<String> rival(PoolView view, boolean hasJoined) {
    Holdings stored = view.holdingsOf(name);
    boolean stranger = view.writtenAt(name) > 0 && !stored.identity().equals(identity);
    Optional<String> presence = view.presenceOf(name);
    if (presence.isPresent() && (stranger || (hasJoined && !isThisRun(presence.get())))) {
      return Optional.of(
          "another agent is in the pool as "
              + name
              + "; give each its own STARTD_NAME, and restart this one");
    }
    if (stranger && (!stored.charged().isEmpty() || view.unreadable().containsKey(name))) {
      return Optional.of(
          ("a silent agent with other state has the name %s in the pool, and its jobs may still be"
                  + " running; if they are not, run `allot forget %s`, or else set another STARTD_NAME")
              .formatted(name, name));
    }
    return Optional.empty();
  }

  private boolean isThisRun(String presence) {
    try {
      return Document.string(Document.parse(presence).head(), "Run").equals(run);
    } catch (InputException e) {
      return false;
    }
  }
}
