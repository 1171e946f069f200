package allot.linux.user;

import allot.core.quota.MemberList;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * The accounts and names that the name service has given. NSS often reports a directory that is
 * down as "no such user", and never reports groups that it could not list. So a name's absence is
 * believed only while the directory shows that it is up, by knowing some other name.
 *
 * <p>Lookups may hang, so they run side by side, on any thread.
 */
public final class AccountCache {
  /** After this, a name that stays missing has been deleted, even if no other shows that. */
  static final long LONGEST_OUTAGE_SECONDS = 7 * 86_400;

  private static final int MOST_PROBES = 20;

  /**
   * A user or an {@code @group} that has existed.
   *
   * @param local whether it was in the machine's own files
   * @param missingSince when it was first not found, or 0
   */
  public record Name(String canonical, boolean local, long missingSince) {}

  /** All that is remembered. */
  public record Contents(Map<Integer, Account> accounts, Map<String, Name> names) {}

  private final NameService service;
  private final LongSupplier seconds;
  private final Map<Integer, Account> accounts;
  private final Map<String, Name> names;

  public AccountCache(NameService service, LongSupplier seconds, Contents stored) {
    this.service = service;
    this.seconds = seconds;
    this.accounts = new ConcurrentHashMap<>(stored.accounts());
    this.names = new ConcurrentHashMap<>(stored.names());
  }

  public Contents contents() {
    return new Contents(Map.copyOf(accounts), Map.copyOf(names));
  }

  /** From the cache alone. */
  public Optional<Account> remembered(int uid) {
    return Optional.ofNullable(accounts.get(uid));
  }

  /** The spelling of each name of these entries that has existed, from the cache alone. */
  public Map<String, String> canonical(Collection<String> listed) {
    Map<String, String> spellings = new HashMap<>();
    for (String written : namesIn(listed)) {
      Name name = names.get(written);
      if (name != null) {
        spellings.put(written, name.canonical());
      }
    }
    return spellings;
  }

  /** Looks up the groups and users that the configuration lists, ahead of any outage. */
  public void learn(Collection<String> listed) throws IOException {
    for (String name : namesIn(listed)) {
      boolean known = names.containsKey(name);
      if (!known && exists(name) && !name.startsWith("@")) {
        Optional<Account> account = service.account(name);
        if (account.isPresent() && !accounts.containsKey(account.get().uid())) {
          lookup(account.get().uid(), listed);
        }
      }
    }
  }

  /**
   * A uid's account, with whatever an outage has taken from it put back.
   *
   * @param listed the entries of the configuration's lists
   * @throws IOException if the name service cannot tell now
   */
  public Account lookup(int uid, Collection<String> listed) throws IOException {
    Account before = accounts.get(uid);
    Account found = service.account(uid).orElse(null);
    if (found == null) {
      if (before == null) {
        requireDirectory(uid, listed);
      } else if (isUnreachable(before.name()) || isFoundOnlyByName(before)) {
        throw unknown(before.name());
      }
      accounts.remove(uid);
      return Account.nameless(uid);
    }
    names.put(found.name(), new Name(found.name(), service.isLocal(found.name()), 0));
    Set<String> groups = new HashSet<>(found.groups());
    for (String name : new HashSet<>(canonical(listed).values())) {
      String group = name.substring(1);
      if (!name.startsWith("@") || groups.contains(group)) {
        continue;
      }
      boolean isNew = before == null || !before.name().equals(found.name());
      if (isNew && isUnreachable(name)) {
        throw unknown(name);
      }
      if ((isNew || (before != null && before.groups().contains(group)))
          && (isUnreachable(name) || service.members(group).contains(found.name()))) {
        groups.add(group);
      }
    }
    Account account = new Account(uid, found.gid(), found.name(), groups);
    accounts.put(uid, account);
    return account;
  }

  /** Throws unless a uid that was not found can be believed to have no account. */
  private void requireDirectory(int uid, Collection<String> listed) throws IOException {
    for (Account known : accounts.values().stream().limit(MOST_PROBES).toList()) {
      if (isFoundOnlyByName(known)) {
        throw unknown("the uid of " + known.name());
      }
    }
    if (directoryKnowsAny(false)) {
      return;
    }
    for (String name : probes(name -> !name.local())) {
      if (isUnreachable(name)) {
        throw unknown(name);
      }
    }
    if (uid != 0 && service.isLocal("root") && !exists("root")) {
      throw unknown("root");
    }
    if (service.usesDirectory() && !directoryKnowsAny(true)) {
      // An agent that has never met the directory has only its configuration to go by.
      for (String entry : listed) {
        boolean any = false;
        for (String name : MemberList.names(entry, Set.of())) {
          any = any || exists(name);
        }
        if (!any && !directoryKnowsAny(entry.startsWith("@"))) {
          throw unknown(entry + ", which the configuration lists");
        }
      }
    }
  }

  /** Caches keep the two kinds of lookup apart, so one can outlast the other. */
  private boolean isFoundOnlyByName(Account known) throws IOException {
    return service.account(known.uid()).isEmpty()
        && service.account(known.name()).filter(found -> found.uid() == known.uid()).isPresent();
  }

  private static IOException unknown(String name) {
    return new IOException("the user directory seems to be down, as it does not know " + name);
  }

  private static List<String> namesIn(Collection<String> listed) {
    return listed.stream().flatMap(entry -> MemberList.names(entry, Set.of()).stream()).toList();
  }

  /** Asks for a name, and remembers it if it is there. */
  private boolean exists(String name) throws IOException {
    Optional<String> canonical = service.canonical(name);
    if (canonical.isPresent()) {
      Name found = new Name(canonical.get(), service.isLocal(canonical.get()), 0);
      names.put(name, found);
      names.put(found.canonical(), found);
    }
    return canonical.isPresent();
  }

  /** Whether a name is missing only for an outage. One that has been deleted is forgotten. */
  private boolean isUnreachable(String name) throws IOException {
    Name last = names.get(name);
    if (exists(name) || last == null) {
      return false;
    }
    long since = last.missingSince() == 0 ? seconds.getAsLong() : last.missingSince();
    boolean unreachable =
        last.local()
            ? service.isLocal(last.canonical())
            : seconds.getAsLong() - since < LONGEST_OUTAGE_SECONDS
                && !directoryKnowsAny(name.startsWith("@"));
    if (unreachable) {
      names.put(name, new Name(last.canonical(), last.local(), since));
    } else {
      names.values().removeIf(each -> each.canonical().equals(last.canonical()));
    }
    return unreachable;
  }

  /** Users and groups are asked for apart, since either can fail without the other. */
  private boolean directoryKnowsAny(boolean groups) throws IOException {
    for (String name :
        probes(name -> !name.local() && name.canonical().startsWith("@") == groups)) {
      if (service.canonical(name).isPresent()) {
        return true;
      }
    }
    return false;
  }

  private List<String> probes(Predicate<Name> wanted) {
    return names.values().stream()
        .filter(wanted)
        .map(Name::canonical)
        .distinct()
        .limit(MOST_PROBES)
        .toList();
  }
}
