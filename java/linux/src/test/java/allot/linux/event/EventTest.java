package allot.linux.event;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.linux.process.Self;
import allot.linux.sys.KernelText;
import allot.linux.testing.Lab;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class EventTest {
  private static final int CLOSE_ON_EXEC = 02000000;

  @RegisterExtension final Lab lab = new Lab();
  private final long[] tokens = new long[8];

  private Path path(String name) {
    return lab.directory().resolve(name);
  }

  private SocketChannel connect() throws IOException {
    return lab.own(SocketChannel.open(UnixDomainSocketAddress.of(path("socket"))));
  }

  @Test
  void aPeerHasItsCredentialsAndNeverBlocks() throws IOException {
    SocketChannel client = connect();
    Peer peer = lab.acceptPeer();
    assertThat(peer.pid()).isEqualTo(Self.pid());
    assertThat(peer.uid()).isEqualTo(Self.uid());
    String flags = KernelText.value(KernelText.read("/proc/self/fdinfo/" + peer.fd()), "flags:");
    assertThat(Integer.parseInt(flags, 8) & CLOSE_ON_EXEC).isNotZero();

    byte[] bytes = new byte[4];
    assertThat(peer.read(bytes, 0, 4)).isZero();
    client.write(ByteBuffer.wrap(new byte[] {7, 8}));
    assertThat(peer.read(bytes, 1, 3)).isEqualTo(2);
    assertThat(bytes).containsExactly(0, 7, 8, 0);

    byte[] flood = new byte[64 << 20];
    assertThat(peer.write(flood, 0, flood.length)).isStrictlyBetween(0, flood.length);
    assertThat(peer.write(flood, 0, flood.length)).isZero();
    client.close();
    assertThat(peer.read(bytes, 0, 4)).isEqualTo(-1);
    assertThatThrownBy(() -> peer.write(bytes, 0, 4))
        .hasMessageContaining("cannot write to process");
  }

  @Test
  void thePollerReportsWhatItWasAskedFor() throws IOException {
    SocketChannel client = connect();
    Peer peer = lab.acceptPeer();
    Poller poller = lab.own(Poller.open());
    poller.add(peer.fd(), 1L << 40);
    assertThat(poller.await(tokens, 0)).isZero();
    poller.setWritable(peer.fd(), 1L << 40, true);
    assertThat(poller.await(tokens, 0)).isOne();
    poller.setWritable(peer.fd(), 1L << 40, false);
    assertThat(poller.await(tokens, 0)).isZero();

    poller.wake();
    client.write(ByteBuffer.allocate(1));
    assertThat(poller.await(tokens, -1)).isOne();
    assertThat(tokens[0]).isEqualTo(1L << 40);
    poller.remove(peer.fd());
    assertThat(poller.await(tokens, 0)).isZero();
  }

  @Test
  void everyWakeEndsOneWait() throws Exception {
    Poller poller = lab.own(Poller.open());
    long start = Self.bootMillis();
    for (int i = 0; i < 3; i++) {
      new Thread(poller::wake).start();
      assertThat(poller.await(tokens, Lab.PATIENCE_MILLIS)).isZero();
    }
    long woken = Self.bootMillis();
    assertThat(woken - start).isLessThan(Lab.PATIENCE_MILLIS);
    poller.await(tokens, 30);
    assertThat(Self.bootMillis() - woken).isGreaterThanOrEqualTo(29);
  }

  @Test
  void aDeadSocketIsReplacedAndRemovedAgain() throws IOException {
    Path path = path("dead");
    ServerSocketChannel.open(StandardProtocolFamily.UNIX)
        .bind(UnixDomainSocketAddress.of(path))
        .close();
    try (Listener listener = Listener.bind(path, false)) {
      assertThat(listener.accept()).isNull();
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
          .isEqualTo("rw-------");
    }
    assertThat(path).doesNotExist();
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path("socket"))))
        .isEqualTo("rw-rw-rw-");
  }

  @Test
  void whatIsInTheWayIsLeftAlone() throws IOException {
    assertThatThrownBy(() -> Listener.bind(path("socket"), true))
        .hasMessageContaining("another agent is listening");
    assertThat(connect().isConnected()).isTrue();
    Path notes = Files.writeString(path("notes"), "mine");
    assertThatThrownBy(() -> Listener.bind(notes, true)).hasMessageContaining("is not a socket");
    assertThat(notes).hasContent("mine");

    Listener replaced = Listener.bind(path("replaced"), true);
    Files.delete(path("replaced"));
    Files.writeString(path("replaced"), "newer");
    replaced.close();
    assertThat(path("replaced")).hasContent("newer");
  }

  @Test
  void aPathMayHave107Bytes() throws IOException {
    String longest = "s".repeat(106 - lab.directory().toString().length());
    Listener.bind(path(longest), true).close();
    assertThatThrownBy(() -> Listener.bind(path(longest + "s"), true))
        .hasMessageContaining("has 108 bytes, and Linux allows 107");
  }
}
