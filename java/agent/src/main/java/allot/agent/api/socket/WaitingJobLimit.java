package allot.agent.api.socket;

import allot.agent.protocol.UserShares;
import java.util.Optional;

/** Shares out the descriptors and the memory that waiting jobs take, so that no user has all. */
final class WaitingJobLimit {
  /** A job takes three descriptors. The fourth is left for running jobs and other clients. */
  private static final int DESCRIPTORS_A_PLACE = 4;

  private static final int PARTS_OF_THE_HEAP = 3;

  private final UserShares places;
  private final UserShares heap;

  WaitingJobLimit(long descriptors, long heapBytes) {
    places = new UserShares(descriptors / DESCRIPTORS_A_PLACE);
    heap = new UserShares(heapBytes / PARTS_OF_THE_HEAP);
  }

  /** Why this user may have no further job in the queue for now. */
  Optional<String> whyFull(int uid, int mostJobs) {
    long waiting = places.takenBy(uid);
    String cause;
    if (waiting >= mostJobs) {
      cause = "the most that MAX_WAITING_JOBS_PER_USER allows";
    } else if (!places.hasRoomFor(uid)) {
      cause = "one user's share of the agent's open files (its `ulimit -Hn`)";
    } else if (!heap.hasRoomFor(uid)) {
      cause = "one user's share of the agent's memory (its -Xmx)";
    } else {
      return Optional.empty();
    }
    return Optional.of("this user has " + waiting + " jobs waiting, which is " + cause);
  }

  void take(int uid, long bytes) {
    places.take(uid, 1);
    heap.take(uid, bytes);
  }

  void giveBack(int uid, long bytes) {
    places.giveBack(uid, 1);
    heap.giveBack(uid, bytes);
  }
}
