package allot.core.lifecycle;

/**
 * What a transition may know beside the attempt and the event.
 *
 * @param now in milliseconds since boot
 * @param date in seconds since 1970
 * @param graceMillis KILLING_TIMEOUT
 * @param callerConnected whether the process that waits to become the job can be answered
 */
public record TransitionContext(
    long job, long now, long date, long graceMillis, boolean hasSubJobs, boolean callerConnected) {}
