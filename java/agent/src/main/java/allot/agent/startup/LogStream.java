package allot.agent.startup;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;

/**
 * Passes the log on from a thread of its own, so that a reader who has stopped reading cannot stop
 * the agent. What does not fit meanwhile is dropped, and the log then says how much.
 */
public final class LogStream extends OutputStream {
  static final int MAX_PENDING_BYTES = 1 << 20;

  /** Lets the lines of many short jobs share a write. */
  private static final long PAUSE_MILLIS = 20;

  private static final long CLOSE_MILLIS = 2000;

  private final PrintStream destination;
  private final ByteArrayOutputStream pending = new ByteArrayOutputStream();
  private final Thread writer = new Thread(this::pass, "allot-log");
  private long dropped;
  private boolean closed;

  public LogStream(PrintStream destination) {
    this.destination = destination;
    writer.setDaemon(true);
    writer.start();
  }

  @Override
  public void write(int oneByte) {
    write(new byte[] {(byte) oneByte}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) {
    if (dropped > 0 || pending.size() + length > MAX_PENDING_BYTES) {
      dropped += length;
    } else {
      pending.write(bytes, offset, length);
    }
    notifyAll();
  }

  private void pass() {
    try {
      for (byte[] bytes = take(); bytes.length > 0; bytes = take()) {
        destination.write(bytes, 0, bytes.length);
        destination.flush();
        Thread.sleep(PAUSE_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Empty only once the stream has been closed. */
  private synchronized byte[] take() throws InterruptedException {
    while (pending.size() == 0 && dropped == 0 && !closed) {
      wait();
    }
    if (dropped > 0) {
      String note = "\nWARN " + dropped + " bytes of this log were dropped while nobody read it\n";
      pending.writeBytes(note.getBytes(UTF_8));
      dropped = 0;
    }
    byte[] bytes = pending.toByteArray();
    pending.reset();
    return bytes;
  }

  /** Waits a little for the rest to be written. */
  @Override
  public void close() {
    synchronized (this) {
      closed = true;
      notifyAll();
    }
    try {
      writer.join(CLOSE_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
