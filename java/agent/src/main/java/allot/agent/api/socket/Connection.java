package allot.agent.api.socket;

import allot.agent.loop.EventLoop;
import allot.agent.protocol.AdBytes;
import allot.agent.protocol.Client;
import allot.agent.protocol.Message;
import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.Place;
import allot.core.job.ExitStatus;
import allot.core.submit.Durations;
import allot.linux.event.Peer;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Optional;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** One client: a single message in and answers out, without ever blocking the loop. */
final class Connection implements Client {
  /** How long a client may take to send its message, or to read the last answer. */
  /**
   * A submission has an environment, and perhaps a list of items, and so may be this much longer.
   */
  private static final int SUBMIT_FACTOR = 16;

  private static final byte[] SUBMIT = new Message("submit").encode();

  private static final long PATIENCE_MILLIS = 60_000;

  private static final long RETRY_MILLIS = 100;

  private final EventLoop loop;
  private final Peer peer;
  private final Server server;
  private final UserConnections connections;
  private final Queue<ByteBuffer> unsent = new ArrayDeque<>(2);
  private byte[] input = new byte[1024];
  private int received;
  private boolean heard;
  private boolean answered;
  private boolean closed;
  private boolean awaitingRoom;

  /** The agent is working on its message, and has not answered at all. */
  private boolean inHand;

  /** What its job takes of the queue's memory; 0 unless it waits. */
  private long waitingBytes;

  private EventLoop.@Nullable Watch watch;
  private EventLoop.@Nullable Timer patience;
  private @Nullable Runnable whenLost;

  Connection(EventLoop loop, Peer peer, Server server, UserConnections connections) {
    this.loop = loop;
    this.peer = peer;
    this.server = server;
    this.connections = connections;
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
      connections.awaitMessage(this, input.length);
    }
  }

  @Override
  public Peer peer() {
    return peer;
  }

  @Override
  public boolean isOpen() {
    return !closed;
  }

  @Override
  public void whenLost(Runnable action) {
    whenLost = action;
  }

  @Override
  public Optional<String> whyQueueIsFull() {
    return server.places.whyFull(peer.uid(), connections.limits().waitingJobs());
  }

  @Override
  public void takeWaitingPlace(ClassAd job) {
    if (!closed && waitingBytes == 0) {
      waitingBytes = AdBytes.of(job);
      server.places.take(peer.uid(), waitingBytes);
    }
  }

  @Override
  public boolean hasWaited() {
    return waitingBytes > 0;
  }

  @Override
  public void send(Message message) {
    if (!closed && !answered) {
      endTurn();
      unsent.add(ByteBuffer.wrap(message.encode()));
      flush();
    }
  }

  @Override
  public void answer(Message message) {
    if (!closed && !answered) {
      answered = true;
      whenLost = null;
      endTurn();
      byte[] frame = message.encode();
      unsent.add(ByteBuffer.wrap(frame));
      flush();
      if (!closed) {
        limitPatience();
        connections.awaitReader(this, frame.length);
      }
    }
  }

  @Override
  public void putOff(Message message, String reason) {
    askToRetry(message, Message.refusal(ExitStatus.NOT_NOW, reason));
  }

  @Override
  public void putOff(Message message, String reason, boolean runnable) {
    Message later = Message.refusal(ExitStatus.NOT_NOW, reason);
    askToRetry(message, later.add("runnable", runnable ? "yes" : "no"));
  }

  private void askToRetry(Message message, Message later) {
    later.add("retry_ms", RETRY_MILLIS);
    try {
      String wait = message.text("wait").orElse("none");
      if (!wait.equals("none")) {
        later.add("timeout_ms", Durations.parseSeconds(wait, Place.of("--wait")) * 1000);
      }
      answer(later);
    } catch (InputException e) {
      refuse(String.valueOf(e.getMessage()));
    }
  }

  /** The same for a message that has not had its turn. */
  void putOff(String reason) {
    takeMessage().ifPresent(message -> putOff(message, reason));
  }

  /** Hands the message to the agent. */
  void deliver() {
    inHand = true;
    takeMessage().ifPresent(message -> server.receiver.accept(this, message));
  }

  int messageBytes() {
    return received;
  }

  private Optional<Message> takeMessage() {
    ByteBuffer frame = ByteBuffer.wrap(input);
    frame.limit(Message.LENGTH_BYTES + frame.getInt());
    input = new byte[1];
    try {
      return Optional.of(Message.decode(frame));
    } catch (ProtocolException e) {
      refuseUnreadable(e);
      return Optional.empty();
    }
  }

  private void refuseUnreadable(ProtocolException cause) {
    refuse("the agent cannot read this message: " + cause.getMessage());
  }

  private void endTurn() {
    inHand = false;
    connections.release(this);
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
      refuseUnreadable(e);
    } catch (IOException e) {
      hangUp();
    }
  }

  /** Work that has begun keeps its turn, or a user could start any amount by hanging up. */
  private void hangUp() {
    if (inHand && watch != null) {
      watch.cancel();
      watch = null;
      limitPatience();
    } else {
      close();
    }
  }

  private void read() throws IOException {
    if (heard) {
      // Nothing more is due, so this is the client going, or one that is not speaking the protocol.
      if (peer.read(new byte[1], 0, 1) != 0) {
        hangUp();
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
    int most = connections.limits().requestBytes();
    if (length > most && length / SUBMIT_FACTOR <= most && mayBeSubmit()) {
      most = length;
    }
    if (length < 0 || length > most) {
      throw new ProtocolException(
          "it is longer than MAX_REQUEST_SIZE, " + (most >> 10) + " KiB; shorten it");
    }
    if (received >= Message.LENGTH_BYTES + length) {
      heard = true;
      cancelPatience();
      connections.heard(
          this, Message.kindOf(ByteBuffer.wrap(input, Message.LENGTH_BYTES, length)), received);
    } else if (received == input.length) {
      // Grows with what has arrived, not with what was promised.
      input = Arrays.copyOf(input, Math.min(4 * input.length, Message.LENGTH_BYTES + length));
      connections.awaitMessage(this, input.length);
    }
  }

  /** Whether what has arrived of the message's kind is that of {@code submit}. */
  private boolean mayBeSubmit() {
    int end = Math.min(received, SUBMIT.length);
    return Arrays.equals(input, Message.LENGTH_BYTES, end, SUBMIT, Message.LENGTH_BYTES, end);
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
      if (answered || watch == null) {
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

  @Override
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
    unsent.clear();
    endTurn();
    if (waitingBytes > 0) {
      server.places.giveBack(peer.uid(), waitingBytes);
    }
    server.noteClosed();
    if (whenLost != null) {
      // Later, because a failed send must not change the allocations under its caller.
      loop.post(whenLost);
    }
  }
}
