package allot.core.machine;

/**
 * What the configuration says of the order in which waiting jobs start. Times are in seconds.
 *
 * @param fairShare whether users go in order of their recent use, rather than jobs by arrival
 * @param maxWait FAIR_SHARE_MAX_WAIT: a job that has waited this long goes first
 * @param shortestFirst whether backfill tries the shortest time limit first, rather than the oldest
 * @param shortJob the longest limit that may pass a reservation whose start is not known
 */
public record Ordering(
    boolean fairShare, long halfLife, long maxWait, boolean shortestFirst, long shortJob) {}
