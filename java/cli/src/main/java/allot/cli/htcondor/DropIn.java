package allot.cli.htcondor;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import allot.core.Text;
import allot.core.config.Words;
import allot.linux.files.SmallFiles;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The file in HTCondor's config.d that includes allot's. It sorts last, so that allot adds to the
 * site's START and is not overwritten by it, and it includes them, so that they follow an upgrade.
 *
 * @param home where allot's bin and etc are
 * @param report is told of each step
 */
public record DropIn(CondorTools tools, Path home, Consumer<String> report) {
  static final String WRAPPER_KNOB = "USER_JOB_WRAPPER";
  private static final String WRAPPER = "allot-htcondor-wrapper";
  private static final String NAME = "zz-allot.conf";
  private static final String HEADING =
      "# Written by `allot htcondor install`, and deleted by `allot htcondor remove`.";

  /** The files for HTCondor that come with allot, in the order in which they are read. */
  static List<Path> shipped(Path home) throws IOException {
    try (Stream<Path> files = Files.list(home.resolve("etc/htcondor"))) {
      return files.filter(file -> file.toString().endsWith(".conf")).sorted().toList();
    }
  }

  /** The last of HTCondor's directories, which is the administrator's. */
  public Path defaultDirectory() throws IOException {
    try {
      List<String> listed = Words.list(tools.run("condor_config_val", "LOCAL_CONFIG_DIR"));
      if (!listed.isEmpty()) {
        return Path.of(listed.get(listed.size() - 1));
      }
      throw new IOException("LOCAL_CONFIG_DIR is empty");
    } catch (IOException e) {
      throw new IOException(
          "cannot find HTCondor's config.d (" + e.getMessage() + "); name it with --dir", e);
    }
  }

  /**
   * Writes the file.
   *
   * @param socket the agent's, if it is not the system's
   */
  public void install(Path directory, Optional<Path> socket) throws IOException {
    if (!Files.isDirectory(directory)) {
      throw new IOException(directory + " is not a directory; name HTCondor's config.d with --dir");
    }
    Path file = ownFile(directory);
    List<String> lines = new ArrayList<>(List.of(HEADING));
    List<String> paths = new ArrayList<>(List.of("ALLOT_HOME = " + plain(home)));
    if (socket.isPresent()) {
      paths.add("ALLOT_SOCKET = " + plain(socket.get().toAbsolutePath()));
    }
    for (Path each : shipped(home)) {
      // With ifexist, HTCondor goes on without allot if its package is removed.
      lines.add("include ifexist : " + each);
      if (lines.size() == 2) {
        // The first file has the defaults of these, and the last needs their values.
        lines.addAll(paths);
      }
    }
    sitesWrapper().ifPresent(wrapper -> lines.add(WRAPPER_KNOB + " = " + wrapper));
    // HTCondor skips a name that starts with a dot, so it never reads half a file.
    Path draft = directory.resolve("." + NAME);
    try {
      Files.write(draft, lines);
      SmallFiles.chmod(draft.toString(), 0644);
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
      report.accept("wrote " + file);
      setAsideCopies(directory);
    } catch (AccessDeniedException e) {
      throw mayNotWrite(directory, e);
    }
    reconfigure();
  }

  public void remove(Path directory) throws IOException {
    Path file = ownFile(directory);
    try {
      boolean removed = Files.deleteIfExists(file);
      report.accept(removed ? "removed " + file : "there is no " + file);
      if (setAsideCopies(directory) || removed) {
        reconfigure();
      }
    } catch (AccessDeniedException e) {
      throw mayNotWrite(directory, e);
    }
  }

  private static IOException mayNotWrite(Path directory, IOException cause) {
    return new IOException("you may not write in " + directory + "; use sudo", cause);
  }

  private static Path ownFile(Path directory) throws IOException {
    Path file = directory.resolve(NAME);
    if (Files.exists(file) && !Files.readString(file, ISO_8859_1).contains(HEADING)) {
      throw new IOException(file + " was not written by allot; give it another name");
    }
    return file;
  }

  /** Copies that were made by hand may have been edited, so they are kept. */
  private boolean setAsideCopies(Path directory) throws IOException {
    boolean found = false;
    for (Path each : shipped(home)) {
      Path copy = directory.resolve(each.getFileName());
      if (Files.exists(copy)) {
        Path kept = Path.of(copy + "~");
        Files.move(copy, kept, StandardCopyOption.REPLACE_EXISTING);
        report.accept("renamed " + copy + " to " + kept + ", which HTCondor does not read");
        found = true;
      }
    }
    return found;
  }

  /** HTCondor has one wrapper, so a site that has its own must call allot's from it. */
  private Optional<String> sitesWrapper() throws IOException {
    String wrapper;
    try {
      wrapper = tools.knob(WRAPPER_KNOB);
    } catch (NoSuchFileException noHtcondorYet) {
      return Optional.empty();
    }
    if (wrapper.isEmpty() || wrapper.endsWith("/" + WRAPPER)) {
      return Optional.empty();
    }
    if (!callsOurWrapper(wrapper)) {
      throw new IOException(
          "%s is %s, which allot's would replace; end it with `exec %s/bin/%s \"$@\"`, or unset it"
              .formatted(WRAPPER_KNOB, Text.quoted(wrapper), home, WRAPPER));
    }
    return Optional.of(wrapper);
  }

  static boolean callsOurWrapper(String program) throws IOException {
    Path path = Path.of(program);
    return Files.isRegularFile(path) && Files.readString(path, ISO_8859_1).contains(WRAPPER);
  }

  /** HTCondor's files cannot quote, and its lists split at blanks and commas. */
  private static String plain(Path path) throws IOException {
    if (!path.toString().matches("[^\\s\\p{Cntrl}$'\",;\\\\]+")) {
      throw new IOException(
          "HTCondor's configuration cannot hold the path %s; use one with no blanks, quotes or any of $,;\\"
              .formatted(Text.quoted(path.toString())));
    }
    return path.toString();
  }

  private void reconfigure() {
    try {
      tools.run("condor_reconfig");
      report.accept("HTCondor is reading its configuration again");
    } catch (IOException e) {
      report.accept(
          "HTCondor will read this at its next start or condor_reconfig (" + e.getMessage() + ")");
    }
  }
}
