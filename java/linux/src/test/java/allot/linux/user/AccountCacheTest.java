package allot.linux.user;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import allot.core.quota.MemberList;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class AccountCacheTest {
  private static final int ANA = 3001;
  private static final int BO = 3002;
  private static final int CONTAINER = 100_000;
  private static final List<String> LISTED = List.of("@lab");

  private final Map<String, Integer> users = new HashMap<>(Map.of("root", 0, "ana", ANA, "bo", BO));
  private final Map<String, List<String>> groups =
      new HashMap<>(Map.of("lab", List.of("ana", "bo"), "domain users", List.of("ana")));
  private final Set<String> local = new HashSet<>(Set.of("root"));
  private boolean listsGroups = true;
  private boolean knowsUids = true;
  private boolean usesDirectory;
  private long now = 1;

  private final NameService service =
      new NameService() {
        @Override
        public Optional<Account> account(int uid) {
          return users.keySet().stream()
              .filter(user -> knowsUids && users.get(user) == uid)
              .findFirst()
              .flatMap(this::account);
        }

        @Override
        public Optional<Account> account(String user) {
          Set<String> own = new HashSet<>(groups.keySet());
          own.removeIf(group -> !listsGroups || !groups.get(group).contains(user));
          return Optional.ofNullable(users.get(user)).map(uid -> new Account(uid, 1, user, own));
        }

        @Override
        public Optional<String> canonical(String name) {
          return Optional.of(name.toLowerCase(Locale.ROOT))
              .filter(
                  lower ->
                      users.containsKey(lower)
                          || (lower.startsWith("@") && groups.containsKey(lower.substring(1))));
        }

        @Override
        public List<String> members(String group) {
          return groups.getOrDefault(group, List.of());
        }

        @Override
        public boolean isLocal(String name) {
          return local.contains(name);
        }

        @Override
        public boolean usesDirectory() {
          return usesDirectory;
        }
      };

  private final AccountCache cache =
      new AccountCache(service, () -> now, new AccountCache.Contents(Map.of(), Map.of()));

  private Account lookup(int uid) throws IOException {
    cache.learn(LISTED);
    return cache.lookup(uid, LISTED);
  }

  private void loseDirectory() {
    users.keySet().retainAll(local);
    groups.clear();
  }

  @Test
  void anOutageThatLooksLikeNoSuchUserIsNotBelieved() throws IOException {
    lookup(ANA);
    assertThat(lookup(CONTAINER)).isEqualTo(Account.nameless(CONTAINER));
    loseDirectory();

    assertThatIOException().isThrownBy(() -> lookup(ANA));
    assertThat(cache.remembered(ANA).orElseThrow().groups()).contains("lab");
    assertThatIOException().isThrownBy(() -> lookup(BO)).withMessageContaining("down");

    now += AccountCache.LONGEST_OUTAGE_SECONDS;
    assertThat(lookup(ANA)).isEqualTo(Account.nameless(ANA));
  }

  @Test
  void norIsOneThatHidesOnlyUids() throws IOException {
    lookup(ANA);
    knowsUids = false;

    assertThatIOException().isThrownBy(() -> lookup(ANA));
    assertThatIOException().isThrownBy(() -> lookup(BO));
  }

  @Test
  void aDeletedAccountIsForgottenAndHoldsUpNobody() throws IOException {
    lookup(ANA);
    lookup(BO);
    users.remove("ana");
    assertThat(lookup(ANA)).isEqualTo(Account.nameless(ANA));

    local.add("bo");
    lookup(BO);
    local.remove("bo");
    users.remove("bo");
    assertThat(lookup(CONTAINER)).isEqualTo(Account.nameless(CONTAINER));
  }

  @Test
  void groupsThatAnOutageDropsAreKept() throws IOException {
    lookup(ANA);
    listsGroups = false;
    assertThat(lookup(ANA).groups()).contains("lab");
    groups.clear();

    assertThat(lookup(ANA).groups()).contains("lab");
    assertThatIOException().isThrownBy(() -> lookup(BO)).withMessageContaining("@lab");
  }

  @Test
  void aMemberWhoIsRemovedLeavesTheGroup() throws IOException {
    lookup(ANA);
    groups.put("lab", List.of());

    assertThat(lookup(ANA).groups()).doesNotContain("lab");
  }

  @Test
  void anAgentThatNeverMetTheDirectoryGoesByItsConfiguration() throws IOException {
    loseDirectory();
    assertThat(lookup(CONTAINER)).isEqualTo(Account.nameless(CONTAINER));

    usesDirectory = true;
    assertThatIOException().isThrownBy(() -> lookup(ANA)).withMessageContaining("@lab");
  }

  @Test
  void anEntryOfSeveralWordsIsOneNameWhereThatExistsInAnySpelling() throws IOException {
    List<String> entries = MemberList.parse("BO cy @Domain  Users, @lab di");
    assertThat(entries).containsExactly("BO cy", "@Domain Users", "@lab di");
    cache.learn(entries);
    Map<String, String> canonical = cache.canonical(entries);

    assertThat(lookup(ANA).withCanonical(canonical).isListedAs("@Domain Users")).isTrue();
    assertThat(lookup(BO).withCanonical(canonical).isListedAs("BO cy")).isTrue();
    assertThat(MemberList.covers("@lab di", "di", Set.of(), canonical)).isTrue();
    assertThat(MemberList.covers("@Domain Users", "Users", Set.of("Domain"), canonical)).isFalse();
  }
}
