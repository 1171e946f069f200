package allot.agent.api;

import allot.agent.health.Health;
import allot.agent.loop.EventLoop;
import allot.agent.loop.SerialExecutor;
import allot.agent.state.StoredAccounts;
import allot.core.Text;
import allot.core.machine.Settings;
import allot.core.quota.Quotas;
import allot.linux.user.Account;
import allot.linux.user.AccountCache;
import allot.linux.user.Users;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Names and groups by uid. A lookup may go over a network, so it is cached and done elsewhere. */
public final class Accounts {
  private static final Logger LOG = LoggerFactory.getLogger(Accounts.class);
  private static final long FRESH_NANOS = 60_000_000_000L;
  private static final long RETRY_NANOS = 2_000_000_000L;
  private static final long KNOWN_USER_WAIT_MILLIS = 1000;
  private static final long NEW_USER_WAIT_MILLIS = 10_000;

  /**
   * Who a caller is.
   *
   * @param doubt why the account is only a number, if the caller may well have a name
   */
  record Answer(Account account, @Nullable String doubt) {}

  private record Cached(Answer answer, long until) {}

  private final EventLoop loop;
  private final Health health;
  private final StoredAccounts store;
  private final AccountCache cache;
  private final SerialExecutor writing;
  private final Map<Integer, Cached> answers = new HashMap<>();
  private final Map<Integer, List<Consumer<Answer>>> awaited = new HashMap<>();

  /** The uids whose lookups have not returned, whether or not anybody still waits. */
  private final Set<Integer> asking = new HashSet<>();

  private AccountCache.Contents written;
  private List<String> listed = List.of();
  private Map<String, String> canonical = Map.of();
  private Quotas quotas;
  private List<String> clashes = List.of();
  private @Nullable String outage;

  public Accounts(EventLoop loop, Health health, StoredAccounts store, Settings settings)
      throws IOException {
    this.loop = loop;
    this.health = health;
    this.store = store;
    this.written = store.read();
    this.cache = new AccountCache(new Users(), loop.clock()::now, written);
    this.writing = new SerialExecutor(loop);
    this.quotas = settings.quotas();
    health.faults().addSource(() -> clashes);
    configure(settings);
  }

  public void configure(Settings settings) {
    quotas = settings.quotas();
    List<String> entries = new ArrayList<>(settings.administrators());
    entries.addAll(quotas.listedAccounts());
    if (!entries.equals(listed)) {
      listed = entries;
      loop.offload(
          () -> {
            cache.learn(entries);
            return true;
          },
          done -> review(),
          error -> review());
    }
    review();
  }

  /** Calls back at once if the answer is recent, and always in the order of asking. */
  void find(int uid, Consumer<Answer> then) {
    Cached last = answers.get(uid);
    List<Consumer<Answer>> waiting = awaited.get(uid);
    if (waiting != null) {
      waiting.add(then);
    } else if (last != null && (asking.contains(uid) || System.nanoTime() - last.until() < 0)) {
      deliver(last.answer(), then);
    } else {
      awaited.put(uid, new ArrayList<>(List.of(then)));
      lookUp(uid);
    }
  }

  /** Asks the name service again. The answer is empty if an outage hides the account. */
  public void refresh(int uid, Consumer<Optional<Account>> then) {
    answers.computeIfPresent(uid, (same, last) -> new Cached(last.answer(), System.nanoTime()));
    find(
        uid,
        answer ->
            then.accept(answer.doubt() == null ? Optional.of(answer.account()) : Optional.empty()));
  }

  private void lookUp(int uid) {
    asking.add(uid);
    EventLoop.Timer deadline =
        loop.after(
            lastKnown(uid).isPresent() ? KNOWN_USER_WAIT_MILLIS : NEW_USER_WAIT_MILLIS,
            () -> failed(uid, "the user directory does not answer"));
    List<String> entries = listed;
    loop.offload(
        () -> cache.lookup(uid, entries),
        account -> {
          deadline.cancel();
          asking.remove(uid);
          outage = null;
          health.faults().withdraw("accounts");
          review();
          answer(uid, new Answer(account, null), FRESH_NANOS);
        },
        error -> {
          deadline.cancel();
          asking.remove(uid);
          review();
          failed(uid, Text.printable(String.valueOf(error.getMessage())));
        });
  }

  private Optional<Account> lastKnown(int uid) {
    Optional<Answer> last = Optional.ofNullable(answers.get(uid)).map(Cached::answer);
    return cache
        .remembered(uid)
        .or(() -> last.filter(answer -> answer.doubt() == null).map(Answer::account));
  }

  /** A directory that is down must not let a user out of their group or their quota. */
  private void failed(int uid, String why) {
    String fault =
        why
            + "; known users keep their names and groups, and new ones wait if a quota goes by"
            + " name; check `getent passwd` and `getent group`";
    if (outage == null) {
      LOG.warn(fault);
    }
    outage = why;
    health.faults().put("accounts", fault);
    Optional<Account> known = lastKnown(uid);
    if (known.isPresent()) {
      answer(uid, new Answer(known.get(), null), FRESH_NANOS);
    } else {
      answer(uid, new Answer(Account.nameless(uid), why), RETRY_NANOS);
    }
  }

  private void answer(int uid, Answer answer, long nanos) {
    answers.put(uid, new Cached(answer, System.nanoTime() + nanos));
    List<Consumer<Answer>> waiting = awaited.remove(uid);
    if (waiting != null) {
      waiting.forEach(then -> deliver(answer, then));
    }
  }

  private void deliver(Answer answer, Consumer<Answer> then) {
    then.accept(new Answer(answer.account().withCanonical(canonical), answer.doubt()));
  }

  /** Takes in, and stores, what lookups have learnt. */
  private void review() {
    AccountCache.Contents now = cache.contents();
    canonical = Map.copyOf(cache.canonical(listed));
    List<String> found =
        quotas.clashes(now.accounts().values().stream().map(Account::name).toList());
    found.stream().filter(clash -> !clashes.contains(clash)).forEach(LOG::warn);
    clashes = found;
    if (!now.equals(written)) {
      written = now;
      writing.offload(
          () -> {
            store.write(now);
            return true;
          },
          done -> {},
          error -> {
            LOG.warn("cannot store the users' accounts: {}", error.getMessage());
            written = new AccountCache.Contents(Map.of(), Map.of());
          });
    }
  }
}
