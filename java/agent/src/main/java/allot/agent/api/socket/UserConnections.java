package allot.agent.api.socket;

import allot.agent.loop.EventLoop;
import allot.core.machine.UserLimits;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One user's connections. It gives their messages to the agent in order and at a bounded pace, and
 * sheds connections from the user's fullest group when there are too many.
 */
final class UserConnections {
  private static final Logger LOG = LoggerFactory.getLogger(UserConnections.class);
  private static final long NANOS_PER_MILLI = 1_000_000;

  /** How long one user may keep the loop before the others are heard. */
  private static final long SLICE_NANOS = 2 * NANOS_PER_MILLI;

  private static final long MOST_BYTES = 32 << 20;

  /** A message can grow many times over when it is read. */
  private static final long MOST_BYTES_IN_HAND = 256 << 10;

  /** A line is kept this short, so that no wrapper takes the agent's silence for a hang. */
  private static final int MOST_SECONDS_IN_LINE = 10;

  private static final long QUIET_NANOS = 60_000 * NANOS_PER_MILLI;

  /** Messages that await their turn, and those that have had it but are not yet answered. */
  private record Line(ConnectionQueue queued, ConnectionQueue inHand, int atOnce) {
    Line(int atOnce) {
      this(new ConnectionQueue(), new ConnectionQueue(), atOnce);
    }

    boolean isReady() {
      return queued.size() > 0 && inHand.size() < atOnce && inHand.bytes() < MOST_BYTES_IN_HAND;
    }
  }

  // Apart, so that a user can still list and cancel the jobs of a loop that has run away.
  private final Line requests = new Line(64);
  private final Line questions = new Line(1);
  private final Line commands = new Line(8);
  private final List<Line> lines = new ArrayList<>(List.of(requests, questions, commands));

  private final ConnectionQueue arriving = new ConnectionQueue();
  private final ConnectionQueue unread = new ConnectionQueue();
  private final List<ConnectionQueue> sheddable =
      List.of(arriving, unread, requests.queued, questions.queued, commands.queued);
  private final Map<Connection, ConnectionQueue> groupOf = new HashMap<>();

  private final EventLoop loop;
  private final int uid;
  private final Supplier<UserLimits> limits;
  private final RateLimiter pace = new RateLimiter(System.nanoTime());
  private long spentNanos;
  private boolean resting;
  private long warnedAt = System.nanoTime() - QUIET_NANOS;

  UserConnections(EventLoop loop, int uid, Supplier<UserLimits> limits) {
    this.loop = loop;
    this.uid = uid;
    this.limits = limits;
  }

  UserLimits limits() {
    return limits.get();
  }

  /** The connection's message is not yet whole, and this much room has been made for it. */
  void awaitMessage(Connection connection, int bytes) {
    move(connection, arriving, bytes);
    shed(connection);
  }

  /** The client has not read all of its answer. */
  void awaitReader(Connection connection, int bytes) {
    move(connection, unread, bytes);
    shed(connection);
  }

  void heard(Connection connection, String kind, int bytes) {
    if (kind.equals("finish")) {
      // It frees a slot, and there is only one for each job.
      release(connection);
      connection.deliver();
      return;
    }
    Line line =
        switch (kind) {
          case "request", "start" -> requests;
          case "query", "progress", "logs", "explain", "history", "report", "render" -> questions;
          default -> commands;
        };
    if (line.queued.size() >= MOST_SECONDS_IN_LINE * limits().requestsPerSecond()) {
      connection.putOff(warn("asks faster than MAX_REQUEST_RATE_PER_USER allows"));
      return;
    }
    move(connection, line.queued, bytes);
    advance();
    shed(connection);
  }

  /** The connection has been answered or closed, and counts no more. */
  void release(Connection connection) {
    ConnectionQueue group = groupOf.remove(connection);
    if (group != null) {
      group.remove(connection);
      if (requests.isReady() || questions.isReady() || commands.isReady()) {
        // Not at once, because the caller may be halfway through changing the allocations.
        rest(0);
      }
    }
  }

  private void move(Connection connection, ConnectionQueue to, int bytes) {
    ConnectionQueue from = groupOf.put(connection, to);
    if (from != null && !from.equals(to)) {
      from.remove(connection);
    }
    to.put(connection, bytes);
  }

  private void advance() {
    for (int idle = 0; idle < lines.size() && !resting; ) {
      Line line = lines.get(0);
      if (!line.isReady()) {
        idle++;
      } else if (serveNext(line)) {
        idle = 0;
      } else {
        return;
      }
      Collections.rotate(lines, -1);
    }
  }

  /** Returns false if the rate does not allow it yet. */
  private boolean serveNext(Line line) {
    long began = System.nanoTime();
    long early = pace.take(began, limits().requestsPerSecond());
    if (early > 0) {
      rest(1 + early / NANOS_PER_MILLI);
      return false;
    }
    Connection next = line.queued.oldest();
    move(next, line.inHand, next.messageBytes());
    next.deliver();
    spentNanos += System.nanoTime() - began;
    if (spentNanos > SLICE_NANOS) {
      spentNanos = 0;
      rest(0);
    }
    return true;
  }

  private void rest(long millis) {
    if (!resting) {
      resting = true;
      loop.after(
          millis,
          () -> {
            resting = false;
            advance();
          });
    }
  }

  private void shed(Connection newest) {
    if (groupOf.size() > limits().connections()) {
      ConnectionQueue fullest =
          Collections.max(sheddable, Comparator.comparingInt(ConnectionQueue::size));
      if (fullest.size() > 0) {
        // A line keeps its order, whereas the oldest silent client is the likeliest to stay so.
        boolean spareOldest = isLine(fullest) && fullest.members().contains(newest);
        drop(
            spareOldest ? newest : fullest.oldest(),
            fullest,
            "has more connections than MAX_CONNECTIONS_PER_USER allows");
      }
    }
    while (heldBytes() > MOST_BYTES) {
      ConnectionQueue heaviest =
          Collections.max(sheddable, Comparator.comparingLong(ConnectionQueue::bytes));
      if (heaviest.size() == 1 && heaviest.members().contains(newest)) {
        return; // one long answer must get through
      }
      drop(
          heaviest.equals(unread) ? unread.oldest() : heaviest.largest(),
          heaviest,
          "has over " + (MOST_BYTES >> 20) + " MiB of messages on their way");
    }
  }

  private long heldBytes() {
    long bytes = 0;
    for (ConnectionQueue group : sheddable) {
      bytes += group.bytes();
    }
    return bytes;
  }

  private boolean isLine(ConnectionQueue group) {
    return !group.equals(arriving) && !group.equals(unread);
  }

  /** One that has not been heard gets no refusal: it may be a {@code finish}, which is repeated. */
  private void drop(Connection connection, ConnectionQueue from, String cause) {
    String reason = warn(cause);
    if (isLine(from)) {
      connection.putOff(reason);
    } else {
      connection.close();
    }
  }

  /** Logs the cause now and then, and returns it as a reason to give the user. */
  private String warn(String cause) {
    long now = System.nanoTime();
    if (now - warnedAt >= QUIET_NANOS) {
      warnedAt = now;
      LOG.warn("uid {} {}, and is being slowed down", Integer.toUnsignedString(uid), cause);
    }
    return "this user " + cause;
  }
}
