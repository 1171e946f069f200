package allot.linux.cgroup;

import allot.core.knob.Variable;
import allot.linux.process.Self;
import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Runs systemd's commands, for the system's manager or this user's. */
public final class Systemd {
  private static final int TIMEOUT_SECONDS = 60;

  final String runtimeDirectory;

  Systemd(Map<String, String> environment) {
    runtimeDirectory =
        environment.getOrDefault(Variable.XDG_RUNTIME_DIR.key(), "/run/user/" + Self.uid());
  }

  public static boolean isRunning() {
    return new File("/run/systemd/system").exists();
  }

  /**
   * With no v2 hierarchy, systemd knows a service's processes by a v1 hierarchy that has no
   * controller. Makes a cgroup there, outside every unit, if this is root's service.
   */
  public static Optional<Cgroup> legacyWrapperCgroup() throws IOException {
    String own = ProcessCgroups.of(Self.pid()).legacyPath("name=systemd");
    if (own == null || !own.endsWith(".service") || Self.uid() != 0 || !isRunning()) {
      return Optional.empty();
    }
    Cgroup wrappers = new Cgroup("/sys/fs/cgroup/systemd/" + Names.WRAPPERS);
    wrappers.make();
    return Optional.of(wrappers);
  }

  String run(String... command) throws IOException {
    return finish(launch(command), command[0]);
  }

  /** In a session of its own, out of the terminal's reach, and from the system's directories. */
  Process launch(String... command) throws IOException {
    List<String> line = new ArrayList<>(List.of("/usr/bin/env", "setsid", "--wait"));
    line.addAll(List.of(command));
    ProcessBuilder builder =
        new ProcessBuilder(line).directory(new File("/")).redirectErrorStream(true);
    builder.environment().clear();
    builder.environment().put("PATH", "/usr/bin:/bin");
    builder.environment().put(Variable.XDG_RUNTIME_DIR.key(), runtimeDirectory);
    return builder.start();
  }

  static String finish(Process process, String name) throws IOException {
    try {
      process.getOutputStream().close();
      if (!process.waitFor(TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
        throw new IOException(name + " did not end within " + TIMEOUT_SECONDS + " s");
      }
      String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
      if (process.exitValue() != 0) {
        throw new IOException(name + " failed: " + output.trim());
      }
      return output;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting for " + name);
    } finally {
      process.destroyForcibly();
    }
  }
}
