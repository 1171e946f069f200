package allot.linux.user;

import java.util.Set;

/**
 * A user as the name service knows it.
 *
 * @param gid its primary group, or the uid again if it has no entry
 * @param name the uid's number if it has no entry
 * @param groups the names of all its groups, the primary one included
 */
public record Account(int uid, int gid, String name, Set<String> groups) {
  public Account {
    groups = Set.copyOf(groups);
  }
}
