package allot.linux.event;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import allot.linux.process.Self;
import allot.linux.sys.Descriptor;
import allot.linux.sys.Native;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What needs no systemd. The end-to-end tests of the package meet a real one. */
class ServiceManagerTest {
  @TempDir Path directory;

  private ServiceManager absentManager(int watchedPid) {
    return ServiceManager.of(
            Map.of(
                "NOTIFY_SOCKET", directory.resolve("absent").toString(),
                "WATCHDOG_USEC", "60000000",
                "WATCHDOG_PID", Integer.toString(watchedPid)))
        .orElseThrow();
  }

  @Test
  void aWatchdogThatIsAnotherProcessesIsNotFed() {
    assertThat(absentManager(Self.pid()).watchdogMillis()).hasValue(60_000);
    assertThat(absentManager(Self.pid() + 1).watchdogMillis()).isEmpty();
    assertThat(ServiceManager.of(Map.of())).isEmpty();
  }

  @Test
  void aSocketThatNoManagerTookGoesWithItsListener() throws IOException {
    Path socket = directory.resolve("socket");
    ServiceManager manager = absentManager(0);

    try (Listener listener = manager.listen(socket, false)) {
      assertThat(listener.accept()).isNull();
      assertThat(socket).exists();
    }

    assertThat(socket).doesNotExist();
    assertThatIOException()
        .isThrownBy(() -> manager.tell("READY=1"))
        .withMessageContaining("absent");
  }

  @Test
  void aSocketIsInheritedOnlyWhileClientsCanReachItAtThePath() throws IOException {
    Path socket = directory.resolve("socket");
    try (Listener kept = Listener.inherit(listening(socket), socket, false)) {
      assertThat(kept).isNotNull();
    }
    assertThat(Listener.inherit(listening(socket), directory.resolve("other"), false)).isNull();

    Files.delete(socket);
    int unlinked = listening(socket);
    Files.delete(socket);
    assertThat(Listener.inherit(unlinked, socket, false)).isNull();
  }

  private static int listening(Path path) throws IOException {
    int fd = Descriptor.of(Native.socket(), "a socket").fd();
    assertThat(Native.bind(fd, Native.bytes(path.toString()), 0600)).isZero();
    assertThat(Native.listen(fd, 4)).isZero();
    return fd;
  }
}
