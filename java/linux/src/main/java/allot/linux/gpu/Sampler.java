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
 * Xid events are heard.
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
  public synchronized Map<String, Reading> read(Set<String> uuids) {
    // The Xid that ended a job is still unread, so a card gets one more reading once it is free.
    Set<String> wanted = new HashSet<>(session == null ? Set.of() : held);
    wanted.addAll(uuids);
    held = uuids;
    Map<String, Reading> readings = readEach(wanted, false);
    readings.keySet().retainAll(uuids);
    // NVML keeps a card open once it has been read, and an open card cannot be reset.
    if (!readings.keySet().containsAll(opened)
        && (readings.isEmpty() || System.nanoTime() - startedAt > intervalNanos())) {
      close();
    }
    return readings;
  }

  /**
   * The same for cards that may be granted, each of which is also asked about its health. The
   * helper stays until a later {@link #read} has no use for it. If it does not start, a probe
   * decides, so that no card is granted unseen.
   */
  public synchronized Map<String, Reading> examine(Set<String> uuids) {
    notBefore = System.nanoTime();
    Map<String, Reading> readings = readEach(uuids, true);
    if (isBackingOff()) {
      driver.probe();
    }
    return readings;
  }

  private boolean isBackingOff() {
    return System.nanoTime() - notBefore < 0;
  }

  private long intervalNanos() {
    return TimeUnit.SECONDS.toNanos(driver.settings().map(NvmlSettings::probeSeconds).orElse(0L));
  }

  private Map<String, Reading> readEach(Set<String> wanted, boolean withHealth) {
    Map<String, Reading> readings = new HashMap<>();
    NvmlSettings settings = driver.settings().orElse(null);
    if (settings == null || isBackingOff()) {
      return readings;
    }
    for (Card card : driver.cards().all()) {
      // A card that has stopped answering is left to the probes, so that it delays no other.
      if (wanted.contains(card.uuid()) && driver.reading(card.uuid()) != null) {
        try {
          read(card, withHealth, settings, readings);
        } catch (NvmlSession.Failure atTheStart) {
          close();
          notBefore = System.nanoTime() + intervalNanos();
          break;
        }
      }
    }
    return readings;
  }

  private void read(
      Card card, boolean withHealth, NvmlSettings settings, Map<String, Reading> readings)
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
      String fault = withHealth ? helper.fault(card) : "";
      if (!fault.isEmpty()) {
        driver.fail(card, fault);
      }
    } catch (NvmlSession.Failure e) {
      if (e.code < 0) {
        close();
      }
      if (e.code == NvmlSession.Failure.DIED && !fresh) {
        // Someone may have killed the helper, which is no fault of the card's.
        read(card, withHealth, settings, readings);
      } else {
        driver.fail(card, e.reason());
      }
    }
  }

  /** Ends the helper, which closes the cards. A later reading starts another helper. */
  @Override
  public synchronized void close() {
    if (session != null) {
      session.close();
      session = null;
    }
    opened.clear();
  }
}
