package allot.linux.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.core.knob.Variable;
import allot.linux.sys.KernelText;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/**
 * Where one personal agent keeps its files.
 *
 * @param runtime beside its socket, and so lost with a reboot
 * @param lasting under the user's XDG state directory, if there can be such a place
 */
public record PersonalDirectories(Path runtime, Optional<Path> lasting) {
  /** Beside the socket, so that a caller with another XDG_STATE_HOME finds the running jobs. */
  private static final String LINK = "lasting-state";

  /** In a state directory whose last agent left with nothing to do. */
  private static final String IDLE = "idle";

  /** Those that the wrapper chose for this process. */
  public static PersonalDirectories fromWrapper() throws IOException {
    Path runtime = Path.of(System.getProperty("allot.personal.state", ""));
    // No later command could reach the agent of a batch job that is over.
    return Boolean.getBoolean("allot.personal.batch")
        ? new PersonalDirectories(runtime, Optional.empty())
        : of(runtime, System.getenv(), KernelText.readOrEmpty("/proc/sys/kernel/hostname"));
  }

  static PersonalDirectories of(Path runtime, Map<String, String> environment, String host)
      throws IOException {
    Path link = runtime.resolveSibling(LINK);
    if (Files.isSymbolicLink(link)) {
      return new PersonalDirectories(runtime, Optional.of(Files.readSymbolicLink(link)));
    }
    // The runtime path differs with the host, the container and the resources that the agent has.
    CRC32 checksum = new CRC32();
    checksum.update(runtime.toString().getBytes(UTF_8));
    String name = "%s-%08x".formatted(host.replaceAll("[^\\w.-]", "_"), checksum.getValue());
    Optional<Path> home = absolute(environment.getOrDefault("HOME", "")).filter(Files::isDirectory);
    return new PersonalDirectories(
        runtime,
        absolute(environment.getOrDefault(Variable.XDG_STATE_HOME.key(), ""))
            .or(() -> home.map(path -> path.resolve(".local/state")))
            .map(path -> path.resolve("allot").resolve(name)));
  }

  /** The XDG specification says to ignore a relative path. */
  private static Optional<Path> absolute(String path) {
    return Optional.of(Path.of(path)).filter(Path::isAbsolute);
  }

  /** Whether an agent has used the lasting directory since the runtime one was made. */
  public boolean isLinked() {
    return Files.isSymbolicLink(runtime.resolveSibling(LINK));
  }

  public void link() throws IOException {
    if (!isLinked()) {
      Files.createSymbolicLink(runtime.resolveSibling(LINK), lasting.orElseThrow());
    }
  }

  /** Whether the last agent may have left jobs for the next. */
  public boolean hasWork() {
    return Stream.concat(Stream.of(runtime), lasting.stream())
        .anyMatch(PersonalDirectories::hasWork);
  }

  public static boolean hasWork(Path state) {
    return Files.exists(state.resolve("records")) && Files.notExists(state.resolve(IDLE));
  }

  public static void markIdle(Path state) throws IOException {
    SmallFiles.write(state.resolve(IDLE).toString(), new byte[0]);
  }

  /** Synced, so that no power cut brings the mark back beside a job. */
  public static void markBusy(Path state) throws IOException {
    if (Files.deleteIfExists(state.resolve(IDLE))) {
      sync(state);
    }
  }

  public static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path)) {
      channel.force(true);
    }
  }
}
