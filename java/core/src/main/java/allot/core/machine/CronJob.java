package allot.core.machine;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A STARTD_CRON script, whose output becomes attributes of the slots.
 *
 * @param command the executable and its arguments
 * @param environment added to the agent's own
 * @param prefix put before the name of each attribute
 * @param slots the ids of the slots that get the attributes; empty for all
 * @param kill whether a periodic run is ended when the next is due, rather than that one skipped
 * @param rerunOnReload whether a one-shot script runs again at each reload
 * @param timeoutSeconds the longest that a run may last
 */
public record CronJob(
    String name,
    List<String> command,
    Map<String, String> environment,
    Optional<String> directory,
    Mode mode,
    long periodSeconds,
    String prefix,
    List<Long> slots,
    boolean kill,
    boolean rerunOnReload,
    OptionalLong timeoutSeconds) {

  /** When a script runs. */
  public enum Mode {
    /** Once a period, from start to start. */
    PERIODIC,
    /** Again a period after it exits; it may run for ever and print many ads. */
    WAIT_FOR_EXIT,
    /** Once, when it is first configured. */
    ONE_SHOT,
    /** Only when an administrator asks, by reloading. */
    ON_DEMAND
  }

  public CronJob {
    command = List.copyOf(command);
    environment = Map.copyOf(environment);
    slots = List.copyOf(slots);
  }
}
