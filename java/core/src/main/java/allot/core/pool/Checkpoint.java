package allot.core.pool;

import java.util.Map;

/**
 * What an agent leaves for the next one, which may find etcd down or emptied.
 *
 * @param revision of its last write; holdings that are older have been lost
 * @param caps the other machines'
 */
public record Checkpoint(long revision, Map<String, Long> caps) {
  /** For a machine that has never been in the pool. */
  public static final Checkpoint NONE = new Checkpoint(0, Map.of());

  public Checkpoint {
    caps = Map.copyOf(caps);
  }
}
