package allot.linux.gpu;

import allot.core.gpu.Card;
import allot.core.gpu.Cards;
import allot.core.gpu.NvmlSettings;
import allot.core.gpu.Reading;
import java.io.Closeable;
import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What is known of the machine's cards. Any thread may use it. Where there is no driver it starts
 * nothing, and has cost a look at a few paths.
 */
public final class Driver implements Closeable {
  private static final List<String> SIGNS_OF_A_LOADED_DRIVER =
      List.of("/proc/driver/nvidia/version", "/dev/nvidiactl");

  /** Starting NVML loads the kernel's module, which nothing else may have done yet. */
  private static final List<String> LIBRARY_DIRECTORIES =
      List.of(
          "/usr/lib64",
          "/usr/lib",
          "/usr/lib/x86_64-linux-gnu",
          "/usr/lib/aarch64-linux-gnu",
          "/usr/lib/wsl/lib");

  private final Object oneProbeAtATime = new Object();
  private final Map<String, Long> xids = new HashMap<>();
  private final Map<String, Reading> readings = new ConcurrentHashMap<>();
  private final List<NvmlSession> helpers = new ArrayList<>();
  private @Nullable Probe probe;
  private Optional<NvmlSettings> settings = Optional.empty();
  private Cards probed = Cards.NONE;
  private Cards recalled = Cards.NONE;
  private boolean asked;
  private boolean closed;

  /** An earlier agent's cards. If the first probe fails, they stand for those it misses. */
  public synchronized void recall(Cards earlier) {
    recalled = earlier;
  }

  /** The cards under these settings, or none without any. It probes once for each library. */
  public Cards use(Optional<NvmlSettings> wanted) {
    boolean known;
    synchronized (this) {
      if (wanted.isEmpty() || !loads(wanted.get())) {
        probed = Cards.NONE;
        asked = false;
      }
      settings = wanted;
      known = asked;
    }
    if (!known) {
      probe();
    }
    return cards();
  }

  private synchronized boolean loads(NvmlSettings other) {
    return settings.isPresent() && settings.get().library().equals(other.library());
  }

  /** The settings, if there is a driver to ask. */
  public synchronized Optional<NvmlSettings> settings() {
    return asked ? settings : Optional.empty();
  }

  public synchronized Cards cards() {
    return probed;
  }

  /** The latest reading of a card, from a probe or a {@link Sampler}. */
  public @Nullable Reading reading(String uuid) {
    return readings.get(uuid);
  }

  /** Checks every card. It takes a JVM's start, and a timeout for each card that hangs. */
  public void probe() {
    synchronized (oneProbeAtATime) {
      NvmlSettings used = settingsIfDriverPresent();
      if (used != null) {
        probe = probe == null ? new Probe(this) : probe;
        note(used, probe.run(used));
      }
    }
  }

  private synchronized @Nullable NvmlSettings settingsIfDriverPresent() {
    if (settings.isEmpty() || settings.get().library().isPresent() || !probed.all().isEmpty()) {
      return settings.orElse(null);
    }
    boolean present = !recalled.all().isEmpty();
    for (String path : SIGNS_OF_A_LOADED_DRIVER) {
      present |= new File(path).exists();
    }
    for (String directory : LIBRARY_DIRECTORIES) {
      present |= !asked && new File(directory, "libnvidia-ml.so.1").exists();
    }
    return present ? settings.get() : null;
  }

  private synchronized void note(NvmlSettings used, Probe.Findings found) {
    if (!loads(used)) {
      return;
    }
    NvmlSession.Failure failure = found.ofDriver();
    if (!asked && (failure != null || !found.failures().isEmpty())) {
      probed = recalled;
    }
    recalled = Cards.NONE;
    asked = true;
    boolean noHardware =
        failure != null && failure.code == Nvml.DRIVER_NOT_LOADED && probed.all().isEmpty();
    probed =
        probed.after(
            found.cards(),
            found.failures(),
            failure == null || noHardware ? null : failure.reason());
    readings.putAll(found.readings());
    readings.keySet().retainAll(found.readings().keySet());
    for (Card card : found.cards()) {
      note(card, Objects.requireNonNull(found.readings().get(card.uuid())));
    }
  }

  synchronized void note(Card card, Reading reading) {
    readings.put(card.uuid(), reading);
    reading.hardwareXid().ifPresent(xid -> xids.putIfAbsent(card.board(), xid));
  }

  /** Takes a card offline until a probe finds it well. */
  synchronized void fail(Card card, String reason) {
    readings.remove(card.uuid());
    probed = probed.withFault(card.board(), reason);
  }

  synchronized NvmlSession startHelper(NvmlSettings with) throws NvmlSession.Failure {
    if (closed) {
      throw new NvmlSession.Failure(NvmlSession.Failure.DIED, "the agent is stopping");
    }
    helpers.removeIf(helper -> !helper.isAlive());
    NvmlSession helper = NvmlSession.start(with);
    helpers.add(helper);
    return helper;
  }

  /** Ends the helpers, which would keep the agent's own cgroup from being removed. */
  @Override
  public synchronized void close() {
    closed = true;
    for (NvmlSession helper : helpers) {
      helper.close();
    }
  }

  /** The first fatal Xid of each physical card since the last call, by UUID. */
  public synchronized Map<String, Long> takeXids() {
    Map<String, Long> raised = Map.copyOf(xids);
    xids.clear();
    return raised;
  }
}
