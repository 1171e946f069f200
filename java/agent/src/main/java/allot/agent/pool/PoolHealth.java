package allot.agent.pool;

import allot.agent.health.Health;
import allot.core.Text;
import allot.core.pool.Checkpoint;
import allot.core.pool.PoolSettings;
import allot.core.pool.RemoteState;
import allot.core.quota.Meter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reports the pool's faults: to {@code doctor} for as long as they last, and to the log once. */
final class PoolHealth {
  private static final Logger LOG = LoggerFactory.getLogger(PoolHealth.class);
  private static final int MOST_NAMED = 10;

  /** Dynamic quotas differ for a moment whenever the pool changes. */
  private static final long PASSING_MILLIS = 2000;

  private final PoolSettings settings;
  private PoolStatus status = PoolStatus.connecting(Checkpoint.NONE);
  private List<String> seen = List.of();
  private List<String> logged = List.of();
  private long seenAt;

  /** Of the present outage, in which each endpoint fails again and again. */
  private final Set<String> causes = new HashSet<>();

  PoolHealth(PoolSettings settings, Health health) {
    this.settings = settings;
    health.faults().addSource(this::faults);
    health.notes().addSource(this::notes);
  }

  void update(PoolStatus latest) {
    PoolStatus before = status;
    status = latest;
    if (latest.outage() == null && before.outage() != null) {
      LOG.info("in the pool as {}", settings.name());
      causes.clear();
    } else if (latest.outage() != null
        && !latest.outage().equals(before.outage())
        && causes.size() < MOST_NAMED
        && causes.add(latest.outage())) {
      LOG.warn("jobs under a quota or a limit will wait, since {}", latest.outage());
    }
  }

  /** Logs the faults that have lasted for a while. */
  void review() {
    List<String> now = new ArrayList<>(disagreements());
    aboutSilent(status.remote().silent()).ifPresent(now::add);
    if (!now.equals(seen)) {
      seen = now;
      seenAt = Inbox.millis();
    } else if (Inbox.millis() - seenAt >= PASSING_MILLIS) {
      now.stream().filter(line -> !logged.contains(line)).forEach(LOG::warn);
      logged = now;
    }
  }

  private List<String> faults() {
    List<String> faults = new ArrayList<>(disagreements());
    if (status.outage() != null) {
      faults.add(
          "jobs under a quota or a limit wait, since "
              + status.outage()
              + (status.outage().startsWith("etcd at") ? "; check etcd and POOL_ETCD" : ""));
    }
    return faults;
  }

  private List<String> notes() {
    List<String> notes = new ArrayList<>();
    if (status.member()) {
      notes.add("this machine is in the pool as " + settings.name());
      aboutSilent(status.remote().silent()).ifPresent(notes::add);
    }
    if (settings.tls().certificate().isEmpty()) {
      notes.add(
          "etcd asks for no certificate, so whoever can reach it can administer the pool;"
              + " give it --client-cert-auth, and set POOL_ETCD_CERT_FILE");
    }
    return notes;
  }

  private List<String> disagreements() {
    List<String> lines = new ArrayList<>();
    for (RemoteState.Disagreement each : status.remote().disagreements()) {
      Meter meter = Meter.parse(each.meter()).orElse(null);
      if (meter != null && lines.size() < MOST_NAMED) {
        lines.add(
            Text.printable(
                "the pool disagrees about %s: it is %s here and %s on %s, and the lower holds;"
                        .formatted(
                            meter.title(),
                            cap(meter, each.here()),
                            cap(meter, each.there()),
                            each.machine())
                    + " make them the same, and run `allot reload`"));
      }
    }
    return lines;
  }

  private static String cap(Meter meter, OptionalLong cap) {
    return cap.isPresent() ? meter.format(cap.getAsLong()) : "not set";
  }

  static Optional<String> aboutSilent(List<String> machines) {
    if (machines.isEmpty()) {
      return Optional.empty();
    }
    int unnamed = machines.size() - MOST_NAMED;
    return Optional.of(
        Text.printable(
            machines.stream().limit(MOST_NAMED).collect(Collectors.joining(", "))
                + (unnamed > 0 ? " and " + unnamed + " more" : "")
                + (machines.size() == 1 ? " is silent, and its" : " are silent, and their")
                + " last known jobs and quotas still count; for a machine that is gone, run"
                + " `allot forget NAME`"));
  }
}
