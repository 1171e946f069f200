package allot.linux.event;

import allot.core.knob.Variable;
import allot.linux.sys.Errno;
import allot.linux.sys.Native;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** The systemd that started this process, spoken to as sd_notify(3) and sd_listen_fds(3) say. */
public final class ServiceManager {
  private static final int FIRST_PASSED_FD = 3;
  private static final int NO_FD = -1;
  private static final String SOCKET_NAME = "FDNAME=listener";

  private final String address;
  private final Map<String, String> environment;
  private boolean listened;

  private ServiceManager(String address, Map<String, String> environment) {
    this.address = address;
    this.environment = environment;
  }

  /** Empty unless a manager waits to hear from this process. */
  public static Optional<ServiceManager> of(Map<String, String> environment) {
    return Optional.ofNullable(environment.get(Variable.NOTIFY_SOCKET.key()))
        .filter(address -> address.startsWith("/") || address.startsWith("@"))
        .map(address -> new ServiceManager(address, environment));
  }

  /** Sends lines such as {@code READY=1}, without ever waiting. */
  public void tell(String state) throws Errno {
    send(state, NO_FD);
  }

  /** How long the manager lets this process go without {@code WATCHDOG=1}. */
  public OptionalLong watchdogMillis() {
    String micros = environment.getOrDefault(Variable.WATCHDOG_USEC.key(), "");
    return micros.matches("[0-9]{1,18}") && isForUs(Variable.WATCHDOG_PID.key())
        ? OptionalLong.of(Long.parseLong(micros) / 1000)
        : OptionalLong.empty();
  }

  /**
   * Listens on a socket of which the manager keeps a copy. It holds that across a restart or a
   * crash, so that clients queue in the kernel for the next agent, and closes it at a stop.
   */
  public Listener listen(Path path, boolean everyone) throws IOException {
    boolean passed =
        !listened
            && environment.containsKey(Variable.LISTEN_FDS.key())
            && isForUs(Variable.LISTEN_PID.key());
    boolean stored = listened || passed;
    listened = true;
    Listener kept = passed ? Listener.inherit(FIRST_PASSED_FD, path, everyone) : null;
    if (kept != null) {
      return kept.leaveFile();
    }
    if (stored) {
      tell("FDSTOREREMOVE=1\n" + SOCKET_NAME);
    }
    Listener fresh = Listener.bind(path, everyone);
    try {
      send("FDSTORE=1\n" + SOCKET_NAME, fresh.fd());
      return fresh.leaveFile();
    } catch (Errno notKept) {
      return fresh; // clients will retry during a restart, as they do with no manager
    }
  }

  private boolean isForUs(String variable) {
    return Integer.toString(Native.pid()).equals(environment.get(variable));
  }

  private void send(String state, int fd) throws Errno {
    Errno.check(
        Native.sendDatagram(Native.bytes(address), Native.bytes(state), fd),
        "notify systemd at",
        address);
  }
}
