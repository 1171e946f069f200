package allot.agent.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.linux.files.SmallFiles;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Appends to the history: numbered files of a version line and then a line for each job. A file
 * keeps its name for life, so a reader's place survives a rotation. One thread uses it.
 */
public final class HistoryFiles implements Closeable {
  private static final int VERSION = 1;
  private static final String VERSION_IS = "FormatVersion = ";
  static final String HEADER = VERSION_IS + VERSION + "\n";

  private final Path directory;
  private final Runnable beforeRotation;
  private long number;

  /** Where the last whole line ends. Anything after it is torn, and is cut off. */
  private long end;

  private @Nullable RandomAccessFile file;

  /** Writes nothing, so that a full disk does not stop an agent from starting. */
  public HistoryFiles(Path state, Runnable beforeRotation) throws IOException {
    this.beforeRotation = beforeRotation;
    directory = state.resolve(StateDirectory.HISTORY);
    StateDirectory.restrict(directory);
    NavigableSet<Long> numbers = numbersIn(directory);
    number = numbers.isEmpty() ? 1 : numbers.last();
    if (numbers.isEmpty()) {
      return;
    }
    Path newest = directory.resolve(Long.toString(number));
    String start;
    try (InputStream in = Files.newInputStream(newest)) {
      start = new String(in.readNBytes(64), UTF_8);
    }
    if (start.startsWith(HEADER)) {
      end = HistoryReader.endOfLastLine(newest);
    } else if (start.matches("(?s)" + VERSION_IS + "[1-9][0-9]*\n.*")) {
      String version = start.substring(VERSION_IS.length(), start.indexOf('\n'));
      throw new Fields.NewerFormatException(version, VERSION).in(newest);
    } else if (!HEADER.startsWith(start)) {
      // Damaged, but its other lines may still be read.
      number++;
    }
  }

  static NavigableSet<Long> numbersIn(Path directory) throws IOException {
    NavigableSet<Long> numbers = new TreeSet<>();
    if (Files.isDirectory(directory)) {
      try (Stream<Path> files = Files.list(directory)) {
        files
            .map(path -> path.getFileName().toString())
            .filter(name -> name.matches("[1-9][0-9]{0,17}"))
            .forEach(name -> numbers.add(Long.parseLong(name)));
      }
    }
    return numbers;
  }

  public Path directory() {
    return directory;
  }

  /** The place after the newest record. */
  public HistoryReader.Position end() {
    return new HistoryReader.Position(number, end);
  }

  /**
   * Adds a line, whole or not at all.
   *
   * @param fileBytes the size that a file with several records may not pass; 0 for any
   * @param rotations how many older files stay
   */
  public void append(String line, long fileBytes, int rotations) throws IOException {
    byte[] bytes = (line + "\n").getBytes(UTF_8);
    boolean full = fileBytes > 0 && end > HEADER.length() && end + bytes.length > fileBytes;
    if (full || (file != null && wasRemovedOrCut())) {
      close();
      number++;
      end = 0;
    }
    try {
      RandomAccessFile open = file == null ? open(rotations) : file;
      open.write(bytes);
      end += bytes.length;
    } catch (IOException e) {
      // The next try opens the file again, and so cuts off whatever part was written.
      close();
      throw e;
    }
  }

  private RandomAccessFile open(int rotations) throws IOException {
    StateDirectory.makePrivate(directory);
    Set<Long> dropped = numbersIn(directory).headSet(number - rotations);
    if (!dropped.isEmpty() || (end == 0 && number > 1)) {
      beforeRotation.run();
    }
    for (long old : dropped) {
      Files.deleteIfExists(directory.resolve(Long.toString(old)));
    }
    Path path = directory.resolve(Long.toString(number));
    if (end == 0 || Files.notExists(path)) {
      SmallFiles.write(path.toString(), HEADER.getBytes(UTF_8));
      end = HEADER.length();
    }
    RandomAccessFile opened = new RandomAccessFile(path.toFile(), "rw");
    file = opened;
    end = Math.min(end, opened.length());
    opened.setLength(end);
    opened.seek(end);
    return opened;
  }

  /** Lines added to such a file would be lost. */
  private boolean wasRemovedOrCut() {
    return directory.resolve(Long.toString(number)).toFile().length() != end;
  }

  @Override
  public void close() throws IOException {
    RandomAccessFile open = file;
    file = null;
    if (open != null) {
      open.close();
    }
  }
}
