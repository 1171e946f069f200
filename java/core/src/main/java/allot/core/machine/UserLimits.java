package allot.core.machine;

/**
 * What one user may ask of the agent itself. A user who reaches a limit is slowed down.
 *
 * @param connections those that are open, apart from waiting jobs' and ending jobs'
 */
public record UserLimits(
    int connections, int waitingJobs, long submittedJobs, int requestBytes, int requestsPerSecond) {
  /** The largest frame of the protocol. */
  public static final int MOST_REQUEST_BYTES = 2 << 20;

  public UserLimits withConnectionsAtMost(long most) {
    return most >= connections
        ? this
        : new UserLimits((int) most, waitingJobs, submittedJobs, requestBytes, requestsPerSecond);
  }
}
