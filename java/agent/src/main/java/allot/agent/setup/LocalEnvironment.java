package allot.agent.setup;

import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.core.config.ConfigLimits;
import allot.core.config.Decoder;
import allot.core.device.DeviceFile;
import allot.core.gpu.Cards;
import allot.core.gpu.NvmlSettings;
import allot.core.machine.reader.SetupEnvironment;
import allot.linux.device.DeviceFiles;
import allot.linux.files.FileNames;
import allot.linux.gpu.Driver;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** This machine's files and programs. */
final class LocalEnvironment implements SetupEnvironment {
  final Driver driver;
  private final Duration commandLimit;
  private final Path state;

  /** Measured once, since jobs' own files would otherwise shrink the total at each reload. */
  private final Map<String, Long> freeDisk = new ConcurrentHashMap<>();

  LocalEnvironment(Driver driver, Duration commandLimit, Path state) {
    this.state = state;
    this.driver = driver;
    this.commandLimit = commandLimit;
  }

  @Override
  public Optional<String> read(String name, Place place) throws InputException {
    Path path = path(name, place);
    if (Files.isDirectory(path)) {
      throw new InputException(
          place, Text.printable(name) + " is a directory; name a file, or use LOCAL_CONFIG_DIR");
    }
    try (InputStream file = Files.newInputStream(path)) {
      return Optional.of(decode(file.readNBytes(ConfigLimits.FILE_BYTES + 1), name));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw failure(place, "read", name, e);
    }
  }

  @Override
  public Optional<List<String>> list(String directory, Place place) throws InputException {
    try (Stream<Path> entries = Files.list(path(directory, place))) {
      return Optional.of(
          entries
              .filter(Files::isRegularFile)
              .map(file -> FileNames.name(file.getName(file.getNameCount() - 1)))
              .toList());
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException | UncheckedIOException e) {
      throw failure(place, "list the directory", directory, e);
    }
  }

  @Override
  public Optional<Output> run(List<String> command, Place place) throws InputException {
    String program = command.get(0);
    long deadline = System.nanoTime() + commandLimit.toNanos();
    try (Script script = Script.start(command, Map.of(), Optional.empty())) {
      ByteArrayOutputStream output = new ByteArrayOutputStream();
      for (byte[] chunk = script.read(deadline); chunk.length > 0; chunk = script.read(deadline)) {
        output.writeBytes(chunk);
        if (output.size() > ConfigLimits.FILE_BYTES) {
          break;
        }
      }
      String text =
          decode(output.toByteArray(), place + ": the output of " + Text.printable(program));
      return Optional.of(new Output(text, script.exitStatus(deadline)));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw failure(place, "run", program, e);
    } catch (TimeoutException e) {
      throw new InputException(
          place,
          Text.printable(program)
              + " had not finished after "
              + commandLimit.toSeconds()
              + " s and was killed; make it quicker, or have it print what was saved earlier");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InputException(place, "interrupted while running " + Text.printable(program));
    }
  }

  @Override
  public Cards cards(Optional<NvmlSettings> settings) {
    return driver.use(settings);
  }

  @Override
  public long freeDiskKib(String directory, Place place) throws InputException {
    Path existing = nearestExisting(path(directory, place));
    return freeDisk.computeIfAbsent(directory, unused -> existing.toFile().getUsableSpace() / 1024);
  }

  @Override
  public boolean sharesDiskWithState(String directory, Place place) throws InputException {
    try {
      return Files.getAttribute(nearestExisting(path(directory, place)), "unix:dev")
          .equals(Files.getAttribute(nearestExisting(state), "unix:dev"));
    } catch (IOException e) {
      throw failure(place, "examine", directory, e);
    }
  }

  private static Path nearestExisting(Path wanted) {
    Path path = wanted.toAbsolutePath();
    while (path.getParent() != null && !Files.exists(path)) {
      path = path.getParent();
    }
    return path;
  }

  @Override
  public DeviceFile device(String name, Place place) throws InputException {
    try {
      return DeviceFiles.at(path(name, place));
    } catch (IOException e) {
      throw failure(place, "examine", name, e);
    }
  }

  private static String decode(byte[] bytes, String source) throws InputException {
    if (bytes.length > ConfigLimits.FILE_BYTES) {
      throw new InputException(
          Place.of(source),
          "this is larger than " + ConfigLimits.FILE_BYTES + " bytes; shorten or divide it");
    }
    return Decoder.decode(bytes, source);
  }

  private static Path path(String name, Place place) throws InputException {
    try {
      return FileNames.path(name);
    } catch (InvalidPathException e) {
      throw new InputException(
          place,
          Text.quoted(name) + " cannot name a file in this locale; use ASCII, or a UTF-8 locale");
    }
  }

  private static InputException failure(Place place, String action, String name, Exception cause) {
    String why = String.valueOf(cause.getMessage());
    if (cause instanceof AccessDeniedException) {
      why = "permission denied; let this user read it";
    } else if (cause instanceof FileSystemException onFile) {
      why =
          onFile.getReason() == null
              ? "it is not a directory; correct the name"
              : onFile.getReason();
    }
    return new InputException(place, "cannot " + action + " " + Text.printable(name + ": " + why));
  }
}
