package allot.core.machine;

import allot.core.config.Configuration;
import allot.core.pool.PoolSettings;
import java.util.List;
import java.util.Set;

/**
 * What a configuration means on one host.
 *
 * @param warnings to log at start
 * @param consulted in upper case, every name that was looked up, whether or not it was set
 */
public record Setup(
    Configuration configuration,
    Layout layout,
    Settings settings,
    PoolSettings pool,
    List<String> warnings,
    Set<String> consulted) {

  public Setup {
    warnings = List.copyOf(warnings);
    consulted = Set.copyOf(consulted);
  }
}
