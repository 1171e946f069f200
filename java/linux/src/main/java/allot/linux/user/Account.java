package allot.linux.user;

import allot.core.quota.MemberList;
import java.util.Map;
import java.util.Set;

/**
 * A user as the name service knows it.
 *
 * @param gid its primary group, or the uid again if it has no entry
 * @param name the uid's number if it has no entry
 * @param groups the names of all its groups, the primary one included
 * @param canonical the name service's spelling of the names that the configuration lists
 */
public record Account(
    int uid, int gid, String name, Set<String> groups, Map<String, String> canonical) {
  public Account {
    groups = Set.copyOf(groups);
    canonical = Map.copyOf(canonical);
  }

  public Account(int uid, int gid, String name, Set<String> groups) {
    this(uid, gid, name, groups, Map.of());
  }

  public static Account nameless(int uid) {
    return new Account(uid, uid, Integer.toUnsignedString(uid), Set.of());
  }

  public Account withCanonical(Map<String, String> spellings) {
    return new Account(uid, gid, name, groups, spellings);
  }

  /** Whether an entry of a {@link MemberList} stands for this user, or for one of its groups. */
  public boolean isListedAs(String entry) {
    return MemberList.covers(entry, name, groups, canonical);
  }
}
