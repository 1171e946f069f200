package allot.agent.config;

import allot.core.InputException;
import allot.linux.files.ShortNames;
import allot.linux.files.SmallFiles;
import allot.linux.process.Self;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where an agent listens and keeps its state.
 *
 * @param temporary a directory made for this agent alone, to be removed when it ends
 * @param enclosing the private directory around the state, if allot chose where that lies
 */
public record Locations(
    Path socket, Path state, @Nullable Path temporary, @Nullable Path enclosing) {
  private static final Path SYSTEM_SOCKET = Path.of("/run/allot/socket");
  public static final Path SYSTEM_STATE = Path.of("/var/lib/allot");

  private Locations(Path socket, Path state) {
    this(socket, state, null, null);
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
    return new Locations(
        socket == null ? directory.resolve("socket") : socket.toAbsolutePath(),
        state == null ? directory.resolve("state") : state.toAbsolutePath(),
        directory,
        state == null ? directory : null);
  }

  /** For an agent that stays: wherever this user's clients will look for it. */
  public static Locations forResident(@Nullable Path socket, @Nullable Path state)
      throws InputException {
    Path chosen = socket == null ? clientsSocket() : socket.toAbsolutePath();
    Path personal = Path.of(System.getProperty("allot.personal.state", ""));
    if (state != null) {
      return state.equals(personal)
          ? personal(chosen, state)
          : new Locations(chosen, state.toAbsolutePath());
    }
    if (chosen.equals(SYSTEM_SOCKET)) {
      return new Locations(chosen, SYSTEM_STATE);
    }
    if (socket == null && socketKind().equals("personal")) {
      return personal(chosen, personal);
    }
    return new Locations(chosen, Path.of(chosen + ".state"));
  }

  /** The state of each of a user's personal agents lies two levels below one directory. */
  private static Locations personal(Path socket, Path state) {
    return new Locations(
        socket, state, null, Objects.requireNonNull(state.getParent()).getParent());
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
