package allot.agent.config;

import allot.agent.state.PersonalState;
import allot.core.InputException;
import allot.linux.files.PersonalDirectories;
import allot.linux.files.ShortNames;
import allot.linux.files.SmallFiles;
import allot.linux.process.Self;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where an agent listens and keeps its state.
 *
 * @param jobFiles holds the files that jobs read. It is the state, unless that is a personal one
 * @param temporary a directory made for this agent alone, to be removed when it ends
 * @param enclosing the private directory around the state, if allot chose where that lies
 */
public record Locations(
    Path socket, Path state, Path jobFiles, @Nullable Path temporary, @Nullable Path enclosing) {
  private static final Path SYSTEM_SOCKET = Path.of("/run/allot/socket");
  public static final Path SYSTEM_STATE = Path.of("/var/lib/allot");

  private Locations(Path socket, Path state) {
    this(socket, state, state, null, null);
  }

  /** For {@code allot agent -- COMMAND}: private, unless told otherwise. */
  public static Locations forCommand(@Nullable Path socket, @Nullable Path state)
      throws IOException {
    if (socket != null && state != null) {
      return new Locations(socket.toAbsolutePath(), state.toAbsolutePath());
    }
    Path directory =
        Files.createDirectory(
            Path.of(System.getProperty("java.io.tmpdir"), "allot-" + ShortNames.random()),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    if (Self.uid() == 0) {
      // Root's command may go on to run jobs as other users.
      Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxr-xr-x"));
    }
    Path chosen = state == null ? directory.resolve("state") : state.toAbsolutePath();
    return new Locations(
        socket == null ? directory.resolve("socket") : socket.toAbsolutePath(),
        chosen,
        chosen,
        directory,
        state == null ? directory : null);
  }

  /** For an agent that stays: wherever this user's clients will look for it. */
  public static Locations forResident(@Nullable Path socket, @Nullable Path state)
      throws InputException, IOException {
    Path chosen = socket == null ? clientsSocket() : socket.toAbsolutePath();
    Path personal = Path.of(System.getProperty("allot.personal.state", ""));
    if (state != null) {
      return state.equals(personal)
          ? personal(chosen)
          : new Locations(chosen, state.toAbsolutePath());
    }
    if (chosen.equals(SYSTEM_SOCKET)) {
      return new Locations(chosen, SYSTEM_STATE);
    }
    if (socket == null && socketKind().equals("personal")) {
      return personal(chosen);
    }
    return new Locations(chosen, Path.of(chosen + ".state"));
  }

  /** The runtime directory of each of a user's personal agents lies two levels below one. */
  private static Locations personal(Path socket) throws IOException {
    PersonalDirectories directories = PersonalDirectories.fromWrapper();
    Path runtime = directories.runtime();
    Path enclosing = Objects.requireNonNull(runtime.getParent()).getParent();
    return new Locations(socket, PersonalState.choose(directories), runtime, null, enclosing);
  }

  public boolean isPersonal() {
    return enclosing != null && temporary == null;
  }

  /** What to tell a user who submits, if the queue is where a reboot will clear it. */
  public Optional<String> queueWarning() {
    return isPersonal() && state.equals(jobFiles)
        ? Optional.of(
            "your personal agent keeps its queue in %s, which may not outlast a reboot or the batch"
                    .formatted(state)
                + " job around it; it needs a HOME or XDG_STATE_HOME that only you can write")
        : Optional.empty();
  }

  /** As near the root as it can be, which keeps a job's TMPDIR short. */
  public Path defaultExecute() {
    return enclosing == null ? state.resolve("execute") : enclosing;
  }

  private static Path clientsSocket() throws InputException {
    String kind = socketKind();
    if (Self.uid() == 0 && !kind.equals("named")) {
      return SYSTEM_SOCKET;
    }
    if (kind.equals("system")) {
      throw new InputException(
          "only root can start the system agent; for one of your own, use"
              + " `allot agent --socket PATH` or `allot agent -- COMMAND`");
    }
    return Path.of(System.getProperty("allot.socket")).toAbsolutePath();
  }

  private static String socketKind() {
    return System.getProperty("allot.socket.kind", "system");
  }

  public void makeSocketDirectory() throws IOException {
    makeDirectory(socket.getParent());
  }

  private static void makeDirectory(@Nullable Path directory) throws IOException {
    if (directory != null && !Files.isDirectory(directory)) {
      makeDirectory(directory.getParent());
      SmallFiles.mkdirAtomically(directory, 0755);
    }
  }
}
