package allot.agent.server;

import allot.agent.loop.EventLoop;
import allot.agent.protocol.Message;
import allot.linux.event.Listener;
import allot.linux.event.Peer;
import java.io.IOException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Accepts clients, and hands each one's message to a receiver. */
public final class Server {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);
  private static final long PAUSE_MILLIS = 500;

  private final EventLoop loop;
  private final Listener listener;
  private final BiConsumer<Connection, Message> receiver;
  private EventLoop.@Nullable Watch watch;
  private int open;
  private long accepted;

  public Server(EventLoop loop, Listener listener, BiConsumer<Connection, Message> receiver) {
    this.loop = loop;
    this.listener = listener;
    this.receiver = receiver;
  }

  public void listen() {
    try {
      watch = loop.watch(listener.fd(), this::accept);
    } catch (IOException e) {
      pause(e);
    }
  }

  public int openConnections() {
    return open;
  }

  public long acceptedConnections() {
    return accepted;
  }

  private void accept() {
    try {
      Peer peer = listener.accept();
      if (peer != null) {
        open++;
        accepted++;
        new Connection(loop, peer, receiver, () -> open--).open();
      }
    } catch (IOException e) {
      pause(e);
    }
  }

  /** Out of descriptors, the socket stays readable, and the loop would spin on it. */
  private void pause(IOException cause) {
    LOG.warn("cannot accept a connection for now: {}", cause.getMessage());
    if (watch != null) {
      watch.cancel();
    }
    loop.after(PAUSE_MILLIS, this::listen);
  }
}
