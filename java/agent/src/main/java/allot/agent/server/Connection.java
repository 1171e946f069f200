package allot.agent.server;

import allot.agent.loop.EventLoop;
import allot.agent.protocol.ExitStatus;
import allot.agent.protocol.Message;
import allot.linux.event.Peer;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One client: a single message in and answers out, without ever blocking the loop. */
public final class Connection {
  static final int MAX_MESSAGE_BYTES = 2 << 20;

  /** How long a client may take to send its message, or to read the last answer. */
  private static final long PATIENCE_MILLIS = 60_000;

  private final EventLoop loop;
  private final Peer peer;
  private final BiConsumer<Connection, Message> receiver;
  private final Runnable whenClosed;
  private final Queue<ByteBuffer> unsent = new ArrayDeque<>(2);
  private byte[] input = new byte[1024];
  private int received;
  private boolean heard;
  private boolean answered;
  private boolean closed;
  private boolean awaitingRoom;
  private EventLoop.@Nullable Watch watch;
  private EventLoop.@Nullable Timer patience;
  private @Nullable Runnable whenLost;

  Connection(
      EventLoop loop, Peer peer, BiConsumer<Connection, Message> receiver, Runnable whenClosed) {
    this.loop = loop;
    this.peer = peer;
    this.receiver = receiver;
    this.whenClosed = whenClosed;
  }

  void open() {
    try {
      watch = loop.watch(peer.fd(), this::serve);
    } catch (IOException e) {
      close();
      return;
    }
    serve();
    if (!heard && !closed) {
      limitPatience();
    }
  }

  public Peer peer() {
    return peer;
  }

  public boolean isOpen() {
    return !closed;
  }

  /** Sets what happens if the client goes before its last answer. */
  public void whenLost(Runnable action) {
    whenLost = action;
  }

  /** Sends an answer that another will follow. */
  public void send(Message message) {
    if (!closed && !answered) {
      unsent.add(ByteBuffer.wrap(message.encode()));
      flush();
    }
  }

  /** Sends the last answer, and closes. */
  public void answer(Message message) {
    if (!closed && !answered) {
      answered = true;
      whenLost = null;
      unsent.add(ByteBuffer.wrap(message.encode()));
      flush();
      if (!closed) {
        limitPatience();
      }
    }
  }

  public void refuse(String message) {
    answer(Message.refusal(ExitStatus.REFUSED, message));
  }

  private void serve() {
    if (awaitingRoom) {
      flush();
    }
    try {
      if (!closed) {
        read();
      }
    } catch (ProtocolException e) {
      heard = true;
      refuse("the agent cannot read this message: " + e.getMessage());
    } catch (IOException e) {
      close();
    }
  }

  private void read() throws IOException {
    if (heard) {
      // Nothing more is due, so this is the client going, or one that is not speaking the protocol.
      if (peer.read(input, 0, 1) != 0) {
        close();
      }
      return;
    }
    int count = peer.read(input, received, input.length - received);
    if (count < 0) {
      close();
      return;
    }
    received += count;
    if (received < Message.LENGTH_BYTES) {
      return;
    }
    int length = ByteBuffer.wrap(input).getInt();
    if (length < 0 || length > MAX_MESSAGE_BYTES) {
      throw new ProtocolException("it is longer than " + (MAX_MESSAGE_BYTES >> 20) + " MiB");
    }
    if (received >= Message.LENGTH_BYTES + length) {
      deliver(Message.decode(ByteBuffer.wrap(input, Message.LENGTH_BYTES, length)));
    } else if (received == input.length) {
      // Grows with what has arrived, not with what was promised.
      input = Arrays.copyOf(input, Math.min(4 * input.length, Message.LENGTH_BYTES + length));
    }
  }

  private void deliver(Message message) {
    heard = true;
    input = new byte[1];
    cancelPatience();
    receiver.accept(this, message);
  }

  private void flush() {
    try {
      for (ByteBuffer next = unsent.peek(); next != null; next = unsent.peek()) {
        int count =
            peer.write(next.array(), next.arrayOffset() + next.position(), next.remaining());
        if (count == 0) {
          awaitRoom(true);
          return;
        }
        if (!next.position(next.position() + count).hasRemaining()) {
          unsent.remove();
        }
      }
      if (answered) {
        close();
      } else {
        awaitRoom(false);
      }
    } catch (IOException e) {
      close();
    }
  }

  private void awaitRoom(boolean wanted) throws IOException {
    if (watch != null && awaitingRoom != wanted) {
      awaitingRoom = wanted;
      watch.alsoWhenWritable(wanted);
    }
  }

  private void limitPatience() {
    cancelPatience();
    patience = loop.after(PATIENCE_MILLIS, this::close);
  }

  private void cancelPatience() {
    if (patience != null) {
      patience.cancel();
      patience = null;
    }
  }

  /** Closes with no further answer. */
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    cancelPatience();
    if (watch != null) {
      watch.cancel();
    }
    peer.close();
    whenClosed.run();
    if (whenLost != null) {
      // Later, because a failed send must not change the books under its caller.
      loop.post(whenLost);
    }
  }
}
