package allot.agent.protocol;

import java.util.HashMap;
import java.util.Map;

/** An amount of something of the agent's own, which users share so that none has all. */
public final class UserShares {
  /** A user stops at this many times what is still free: four fifths, if nobody else has any. */
  private static final int TIMES_WHAT_IS_FREE = 4;

  private final Map<Integer, Long> byUser = new HashMap<>();
  private long free;

  public UserShares(long amount) {
    free = amount;
  }

  public long takenBy(int uid) {
    return byUser.getOrDefault(uid, 0L);
  }

  public boolean hasRoomFor(int uid) {
    return takenBy(uid) < TIMES_WHAT_IS_FREE * free;
  }

  public void take(int uid, long amount) {
    byUser.put(uid, takenBy(uid) + amount);
    free -= amount;
  }

  public void giveBack(int uid, long amount) {
    take(uid, -amount);
  }
}
