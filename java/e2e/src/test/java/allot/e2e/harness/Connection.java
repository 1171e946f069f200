package allot.e2e.harness;

import allot.agent.protocol.Message;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.Optional;

/** A test's own line to its agent: far cheaper than a JVM for each question. */
public final class Connection implements AutoCloseable {
  private final SocketChannel channel;

  public Connection(Path socket) throws IOException {
    channel = SocketChannel.open(UnixDomainSocketAddress.of(socket));
  }

  public Connection send(byte[] bytes) throws IOException {
    channel.configureBlocking(true);
    channel.write(ByteBuffer.wrap(bytes));
    return this;
  }

  /** The next message, or none if the agent has closed the connection. */
  public Optional<Message> receive() throws IOException {
    ByteBuffer length = ByteBuffer.allocate(Message.LENGTH_BYTES);
    if (!fill(length)) {
      return Optional.empty();
    }
    ByteBuffer body = ByteBuffer.allocate(length.flip().getInt());
    return fill(body) ? Optional.of(Message.decode(body.flip())) : Optional.empty();
  }

  private boolean fill(ByteBuffer buffer) throws IOException {
    try (Selector selector = Selector.open()) {
      channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
      while (buffer.hasRemaining()) {
        selector.selectedKeys().clear();
        if (selector.select(Await.DEADLINE.toMillis()) == 0) {
          throw new AssertionError("the agent did not answer");
        }
        if (channel.read(buffer) < 0) {
          return false;
        }
      }
      return true;
    }
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
