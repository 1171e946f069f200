package allot.core.machine;

/**
 * What the configuration says of the order in which waiting jobs start. Times are in seconds.
 *
 * @param fairShare whether users go in order of their recent use, rather than jobs by arrival
 * @param guessesRunTimes whether a guess at a job's run time counts in its turn and in backfill
 * @param takesReservation whether a distant reservation gives way to a user who has used less
 * @param maxWait FAIR_SHARE_MAX_WAIT: a job that has waited this long goes first
 * @param shortestFirst whether backfill tries the shortest time limit first, rather than the oldest
 * @param shortJob the longest limit that may pass a reservation whose start is not known
 */
public record Ordering(
    boolean fairShare,
    boolean guessesRunTimes,
    boolean takesReservation,
    long halfLife,
    long maxWait,
    boolean shortestFirst,
    long shortJob) {
  public boolean isOverdue(long waitingSince, long now) {
    return now - waitingSince >= maxWait;
  }
}
