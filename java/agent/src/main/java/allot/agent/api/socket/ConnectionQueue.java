package allot.agent.api.socket;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * One user's connections that are at the same stage, oldest first, and the bytes that they hold.
 */
final class ConnectionQueue {
  private final Map<Connection, Integer> members = new LinkedHashMap<>();
  private long bytes;

  /** One that is a member already keeps its place. */
  void put(Connection connection, int size) {
    Integer before = members.put(connection, size);
    bytes += size - (before == null ? 0 : before);
  }

  void remove(Connection connection) {
    Integer before = members.remove(connection);
    bytes -= before == null ? 0 : before;
  }

  Set<Connection> members() {
    return members.keySet();
  }

  int size() {
    return members.size();
  }

  long bytes() {
    return bytes;
  }

  Connection oldest() {
    return members.keySet().iterator().next();
  }

  Connection largest() {
    return Collections.max(members.entrySet(), Map.Entry.comparingByValue()).getKey();
  }
}
