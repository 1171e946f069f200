package allot.core.lifecycle;

import allot.core.job.EndCause;
import java.util.OptionalLong;

/**
 * Why the agent ends a job, or refuses to start it.
 *
 * @param status the wrapper's exit status, if not the job's own
 * @param killAt the end of its grace, in milliseconds since boot
 * @param date when it was decided, in seconds since 1970; 0 if that was not recorded
 */
public record StopReason(
    EndCause cause, String message, OptionalLong status, long killAt, long date) {}
