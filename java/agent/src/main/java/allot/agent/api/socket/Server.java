package allot.agent.api.socket;

import allot.agent.loop.EventLoop;
import allot.agent.protocol.Client;
import allot.agent.protocol.Message;
import allot.core.machine.UserLimits;
import allot.linux.event.Listener;
import allot.linux.event.Peer;
import allot.linux.process.Self;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Accepts clients, and hands each one's message to a receiver when its user's turn comes. */
public final class Server {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);
  private static final long PAUSE_MILLIS = 500;

  /** The kernel's backlog is one line for all users, so it is emptied faster than it is served. */
  private static final int ACCEPTS_AT_ONCE = 64;

  /** Whatever the knob says, one user's connections get no more than this part of the files. */
  private static final int PARTS_OF_THE_DESCRIPTORS = 16;

  final BiConsumer<Client, Message> receiver;
  final WaitingJobLimit places;
  private final EventLoop loop;

  private final Supplier<UserLimits> limits;
  private final long descriptors;

  private final Map<Integer, UserConnections> users = new HashMap<>();
  private Listener listener;
  private EventLoop.@Nullable Watch watch;
  private int open;
  private long accepted;

  public Server(
      EventLoop loop,
      Listener listener,
      BiConsumer<Client, Message> receiver,
      Supplier<UserLimits> limits)
      throws IOException {
    this.loop = loop;
    this.listener = listener;
    this.receiver = receiver;
    this.limits = limits;
    descriptors = Self.fileLimit();
    places = new WaitingJobLimit(descriptors, Runtime.getRuntime().maxMemory());
  }

  /** Accepts from another socket from now on. */
  public void moveTo(Listener other) {
    listener = other;
    listen();
  }

  public void listen() {
    stopWatching();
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

  void noteClosed() {
    open--;
  }

  private UserLimits limitsInForce() {
    return limits.get().withConnectionsAtMost(descriptors / PARTS_OF_THE_DESCRIPTORS);
  }

  private void accept() {
    try {
      for (int i = 0; i < ACCEPTS_AT_ONCE; i++) {
        Peer peer = listener.accept();
        if (peer == null) {
          return;
        }
        open++;
        accepted++;
        UserConnections connections =
            users.computeIfAbsent(
                peer.uid(), uid -> new UserConnections(loop, uid, this::limitsInForce));
        new Connection(loop, peer, this, connections).open();
      }
    } catch (IOException e) {
      pause(e);
    }
  }

  /** Out of descriptors, the socket stays readable, and the loop would spin on it. */
  private void pause(IOException cause) {
    LOG.warn("cannot accept a connection for now: {}", cause.getMessage());
    stopWatching();
    loop.after(PAUSE_MILLIS, this::listen);
  }

  private void stopWatching() {
    if (watch != null) {
      watch.cancel();
      watch = null;
    }
  }
}
