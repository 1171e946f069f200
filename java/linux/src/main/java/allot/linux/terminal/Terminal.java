package allot.linux.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import jnr.constants.platform.Signal;
import jnr.posix.util.SunMiscSignal;

/** The whole screen of the user's terminal. stty(1) knows each architecture's ioctls. */
public final class Terminal implements Closeable {
  private static final File DEVICE = new File("/dev/tty");

  /** The other screen, with no cursor, and no wrapping should a character be wider than thought. */
  private static final String ENTER = "\033[?1049h\033[?25l\033[?7l";

  private static final String LEAVE = "\033[?7h\033[?25h\033[?1049l";
  private static final Size UNSTATED = new Size(80, 24);

  /** In characters. */
  public record Size(int columns, int rows) {}

  private final PrintStream screen;
  private final String savedModes;
  private final InputStream keys;
  private boolean closed;

  private Terminal(PrintStream screen, String savedModes) throws IOException {
    this.screen = screen;
    this.savedModes = savedModes;
    this.keys = new FileInputStream(DEVICE);
  }

  /**
   * Takes the screen until it is closed or the JVM exits.
   *
   * @param screen standard output
   * @return empty if that is no terminal, or one that cannot move its cursor
   */
  public static Optional<Terminal> open(PrintStream screen) throws IOException {
    if (!isTerminal(1)) {
      return Optional.empty();
    }
    Terminal terminal;
    try {
      terminal = new Terminal(screen, stty("-g"));
    } catch (IOException noControllingTerminal) {
      return Optional.empty();
    }
    Runtime.getRuntime().addShutdownHook(new Thread(terminal::close));
    terminal.enter();
    return Optional.of(terminal);
  }

  /** Whether this standard descriptor is a terminal that can move its cursor. */
  public static boolean isTerminal(int fd) throws IOException {
    String type = System.getenv("TERM");
    return type != null
        && !type.equals("dumb")
        && await(new ProcessBuilder("test", "-t", Integer.toString(fd)).inheritIO().start()) == 0;
  }

  private synchronized void enter() throws IOException {
    if (!closed) {
      // Ctrl-Z would leave the shell in these modes, and Ctrl-\ would print the JVM's threads.
      stty("-icanon", "-echo", "min", "1", "time", "0", "susp", "undef", "quit", "undef");
      screen.print(ENTER);
    }
  }

  public static void onResize(Runnable handler) {
    SunMiscSignal.signal(Signal.SIGWINCH, number -> handler.run());
  }

  public Size size() {
    try {
      String[] words = stty("size").split(" ", -1);
      Size size = new Size(Integer.parseInt(words[words.length - 1]), Integer.parseInt(words[0]));
      return size.columns() > 0 && size.rows() > 0 ? size : UNSTATED;
    } catch (IOException | NumberFormatException e) {
      return UNSTATED;
    }
  }

  /** Blocks for a key; -1 once the terminal has gone. */
  public int readKey() {
    try {
      return keys.read();
    } catch (IOException e) {
      return -1;
    }
  }

  /** Replaces the screen, in one write, with lines that fit it and hold no control character. */
  public synchronized void draw(List<String> lines, Size size) {
    StringBuilder frame = new StringBuilder();
    for (int row = 0; row < size.rows() && !closed; row++) {
      frame.append("\033[").append(row + 1).append(";1H\033[K");
      frame.append(row < lines.size() ? lines.get(row) : "");
    }
    screen.writeBytes(frame.toString().getBytes(UTF_8));
    screen.flush();
  }

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    screen.print(LEAVE);
    screen.flush();
    try {
      stty(savedModes);
    } catch (IOException e) {
      screen.println("allot: cannot restore the terminal; `stty sane` does");
    }
  }

  private static String stty(String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of("stty"));
    command.addAll(List.of(arguments));
    Process stty =
        new ProcessBuilder(command).redirectInput(DEVICE).redirectErrorStream(true).start();
    String said = new String(stty.getInputStream().readAllBytes(), UTF_8).strip();
    if (await(stty) != 0) {
      throw new IOException("cannot set up the terminal: " + said);
    }
    return said;
  }

  private static int await(Process process) throws IOException {
    try {
      return process.waitFor();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while setting up the terminal");
    }
  }
}
