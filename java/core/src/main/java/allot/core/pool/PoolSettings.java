package allot.core.pool;

import java.util.List;
import java.util.Optional;

/**
 * What the configuration says of the pool.
 *
 * @param endpoints etcd's, as URLs that are all http or all https; none for a machine on its own
 * @param name this machine's, in the pool
 * @param silentAfterSeconds how long a machine may be out of touch and still count as present
 */
public record PoolSettings(
    List<String> endpoints,
    String name,
    EtcdKeys keys,
    Tls tls,
    long silentAfterSeconds,
    Defrag defrag) {

  /** The paths of PEM files. */
  public record Tls(
      Optional<String> authority, Optional<String> certificate, Optional<String> key) {}

  /** Whether the two differ only in what a running agent can change. */
  public boolean connectsLike(PoolSettings other) {
    return (endpoints.isEmpty() && other.endpoints.isEmpty())
        || other.equals(
            new PoolSettings(endpoints, name, keys, tls, silentAfterSeconds, other.defrag));
  }
}
