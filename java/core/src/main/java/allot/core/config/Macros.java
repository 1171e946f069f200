package allot.core.config;

import allot.core.InputException;
import allot.core.Place;
import org.jspecify.annotations.Nullable;

/** Where an {@link Expander} finds macros, environment variables, random seeds and the time. */
public interface Macros {
  /** A macro's unexpanded text, which may be empty, or null if nothing has assigned it. */
  @Nullable Line find(String name) throws InputException;

  /** For {@code $ENV}: the variable's value, or null if it is not set. */
  @Nullable String environment(String name, Place place) throws InputException;

  /** For {@code $RANDOM_*}: a seed. The same seed gives the same choices at the same place. */
  long seed(Place place) throws InputException;

  /** For {@code time()} in an expression that a macro function evaluates. */
  long nowSeconds();

  /** For {@code $Ff}: what a relative path is relative to; empty to leave it as it is. */
  default String directory() {
    return "";
  }
}
