package allot.core.machine;

/**
 * What the configuration says of lending resources and taking them back.
 *
 * @param overQuota whether preemptible jobs are left out of users' and groups' quotas
 * @param gpuIdleSeconds how long a job may leave its cards idle if others wait; 0 for ever
 * @param warningSeconds how long beforehand a job is told that it may be stopped
 */
public record Lending(boolean overQuota, long gpuIdleSeconds, long warningSeconds) {
  /** How long before the end of a period its warning comes: never in the first half. */
  public long warningMillisIn(long periodMillis) {
    return Math.min(warningSeconds * 1000, periodMillis / 2);
  }
}
