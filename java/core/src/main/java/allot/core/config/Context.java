package allot.core.config;

import java.util.Map;

/**
 * What macros can learn from outside the files.
 *
 * @param seed decides every {@code $RANDOM_*}
 */
public record Context(Map<String, String> environment, long seed, long nowSeconds) {
  public Context {
    environment = Map.copyOf(environment);
  }
}
