package allot.core.quota;

import allot.core.config.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Lists of users and {@code @unixgroups}. Spaces divide names as commas do, but a directory's names
 * have spaces too, so an entry of several words is one name wherever that name exists.
 */
public final class MemberList {
  private MemberList() {}

  /** The entries, each of which ends at a comma or before a word that starts with {@code @}. */
  public static List<String> parse(String text) {
    List<String> entries = new ArrayList<>();
    for (String entry : text.split(",|\\s(?=@)", -1)) {
      if (!entry.isBlank()) {
        entries.add(String.join(" ", Words.split(entry)));
      }
    }
    return entries;
  }

  /**
   * The names that an entry may stand for.
   *
   * @param existing names that the name service knows
   */
  public static List<String> names(String entry, Set<String> existing) {
    List<String> names = new ArrayList<>(List.of(entry));
    if (entry.contains(" ") && !existing.contains(entry)) {
      names.addAll(Words.split(entry));
    }
    return names;
  }

  /**
   * Whether an entry covers a user.
   *
   * @param canonical the name service's own spelling of the listed names that it knows
   */
  public static boolean covers(
      String entry, String user, Set<String> unixGroups, Map<String, String> canonical) {
    for (String written : names(entry, canonical.keySet())) {
      String name = canonical.getOrDefault(written, written);
      if (name.startsWith("@") ? unixGroups.contains(name.substring(1)) : name.equals(user)) {
        return true;
      }
    }
    return false;
  }
}
