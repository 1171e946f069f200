package allot.linux.gpu;

import allot.core.gpu.Card;
import allot.core.gpu.NvmlSettings;
import allot.core.gpu.Reading;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Reads the cards that jobs hold, through a helper that stays for as long as they do, so that their
 * Xid events are heard. One thread at a time.
 */
public final class Sampler implements AutoCloseable {
  private final Driver driver;
  private final Set<String> opened = new HashSet<>();
  private Set<String> held = Set.of();
  private @Nullable NvmlSession session;
  private long startedAt;
  private long notBefore = System.nanoTime();

  public Sampler(Driver driver) {
    this.driver = driver;
  }

  /** A reading of each card that gives one, by UUID. One that fails to is taken offline. */
  public Map<String, Reading> read(Set<String> uuids) {
    Map<String, Reading> readings = new HashMap<>();
    NvmlSettings settings = driver.settings().orElse(null);
    if (settings == null || System.nanoTime() - notBefore < 0) {
      return readings;
    }
    long interval = TimeUnit.SECONDS.toNanos(settings.probeSeconds());
    // The Xid that ended a job is still unread, so a card gets one more reading once it is free.
    Set<String> wanted = new HashSet<>(session == null ? Set.of() : held);
    wanted.addAll(uuids);
    held = uuids;
    for (Card card : driver.cards().all()) {
      // A card that has stopped answering is left to the probes, so that it delays no other.
      if (wanted.contains(card.uuid()) && driver.reading(card.uuid()) != null) {
        try {
          read(card, settings, readings);
        } catch (NvmlSession.Failure atTheStart) {
          close();
          notBefore = System.nanoTime() + interval;
          break;
        }
      }
    }
    readings.keySet().retainAll(uuids);
    // NVML keeps a card open once it has been read, and an open card cannot be reset.
    if (!readings.keySet().containsAll(opened)
        && (readings.isEmpty() || System.nanoTime() - startedAt > interval)) {
      close();
    }
    return readings;
  }

  private void read(Card card, NvmlSettings settings, Map<String, Reading> readings)
      throws NvmlSession.Failure {
    boolean fresh = session == null;
    NvmlSession helper = session;
    if (helper == null) {
      helper = driver.startHelper(settings);
      session = helper;
      startedAt = System.nanoTime();
      helper.count();
    }
    try {
      opened.add(card.uuid());
      Reading reading = helper.read(card);
      driver.note(card, reading);
      readings.put(card.uuid(), reading);
    } catch (NvmlSession.Failure e) {
      if (e.code < 0) {
        close();
      }
      if (e.code == NvmlSession.Failure.DIED && !fresh) {
        // Someone may have killed the helper, which is no fault of the card's.
        read(card, settings, readings);
      } else {
        driver.fail(card, e.reason());
      }
    }
  }

  /** Ends the helper, which closes the cards. A later reading starts another helper. */
  @Override
  public void close() {
    if (session != null) {
      session.close();
      session = null;
    }
    opened.clear();
  }
}
