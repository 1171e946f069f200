package allot.cli.client;

import allot.agent.protocol.Message;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/** Listens on a socket, records each message, and answers it with whatever bytes a test likes. */
public final class FakeAgent implements AutoCloseable {
  private final ServerSocketChannel listener;
  private final List<Message> received = new CopyOnWriteArrayList<>();

  public FakeAgent(Path socket, Function<Message, byte[]> answers) throws IOException {
    listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    listener.bind(UnixDomainSocketAddress.of(socket));
    Thread server = new Thread(() -> serve(answers), "fake agent");
    server.setDaemon(true);
    server.start();
  }

  private void serve(Function<Message, byte[]> answers) {
    while (listener.isOpen()) {
      try (SocketChannel client = listener.accept()) {
        DataInputStream in = new DataInputStream(Channels.newInputStream(client));
        Message message = Message.decode(ByteBuffer.wrap(in.readNBytes(in.readInt())));
        received.add(message);
        client.write(ByteBuffer.wrap(answers.apply(message)));
      } catch (IOException e) {
        // The client left, or the test closed the listener.
      }
    }
  }

  public List<Message> received() {
    return received;
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
