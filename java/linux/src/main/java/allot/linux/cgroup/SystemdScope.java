package allot.linux.cgroup;

import allot.linux.process.Self;
import allot.linux.sys.Stat;
import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * A delegated scope, apart from the agent's own unit so that jobs outlive a restart. systemd
 * removes an empty scope, so a sleeping keeper stays in it.
 */
final class SystemdScope {
  private static final int TIMEOUT_SECONDS = 60;

  /** Leaves a keeper behind, detached from us, and says where it is. */
  private static final String KEEPER = "sleep infinity >/dev/null 2>&1 & cat /proc/self/cgroup";

  private final Hierarchy hierarchy;
  private final String unit;
  private final String manager = Self.uid() == 0 ? "--system" : "--user";
  private final String runtimeDirectory;

  SystemdScope(Hierarchy hierarchy, String unit, Map<String, String> environment) {
    this.hierarchy = hierarchy;
    this.unit = unit;
    this.runtimeDirectory = environment.getOrDefault("XDG_RUNTIME_DIR", "/run/user/" + Self.uid());
  }

  static boolean systemdIsRunning() throws IOException {
    return Stat.of("/run/systemd/system") != null;
  }

  /** Whether there is a manager to ask: the system's for root, and otherwise the user's own. */
  boolean hasManager() {
    return Self.uid() == 0 || new File(runtimeDirectory, "systemd/private").exists();
  }

  /**
   * Whether a unit's cgroup has {@code Delegate=yes}. Its manager is asked, since the mark on the
   * directory depends on systemd's version, and before 251 takes a privilege to read.
   */
  boolean isDelegated(Cgroup other) throws IOException {
    String owner = other.parent().toString().contains("/user@") ? "--user" : "--system";
    return run("systemctl", owner, "show", "--property=Delegate", "--value", other.name())
        .trim()
        .equals("yes");
  }

  /** Starts the scope unless it is running, and returns its cgroup. */
  Cgroup start() throws IOException {
    String path;
    try {
      String where =
          run(
              "systemd-run",
              manager,
              "--scope",
              "--quiet",
              "--collect",
              "--unit=" + unit,
              "--description=allot jobs",
              "--property=Delegate=yes",
              "--property=TasksMax=infinity",
              "sh",
              "-c",
              KEEPER);
      path = ProcessCgroups.parse(where).unified();
    } catch (IOException e) {
      path = run("systemctl", manager, "show", "--property=ControlGroup", "--value", unit).trim();
      if (path.isEmpty()) {
        throw e;
      }
    }
    Cgroup scope = hierarchy.resolve(path);
    if (scope == null || !scope.name().equals(unit) || !scope.exists()) {
      throw new IOException("systemd did not put " + unit + " in " + hierarchy.top());
    }
    return scope;
  }

  /** Puts the keeper in a cgroup of its own, and replaces one that was killed. */
  void settleKeeper(Cgroup scope) throws IOException {
    Cgroup keeper = scope.child(Names.KEEPER);
    keeper.make();
    CgroupEvacuation.moveAll(scope, keeper);
    if (!keeper.isPopulated()) {
      Process shell = launch("sh", "-c", "read -r moved; " + KEEPER);
      try {
        keeper.adopt((int) shell.pid());
      } catch (IOException e) {
        shell.destroyForcibly();
        throw e;
      }
      finish(shell, "the keeper");
    }
  }

  /** Returns once the scope is gone. */
  void stop() throws IOException {
    run("systemctl", manager, "stop", unit);
  }

  private String run(String... command) throws IOException {
    return finish(launch(command), command[0]);
  }

  /** In a session of its own, out of the terminal's reach, and from the system's directories. */
  private Process launch(String... command) throws IOException {
    List<String> line = new ArrayList<>(List.of("/usr/bin/env", "setsid", "--wait"));
    line.addAll(List.of(command));
    ProcessBuilder builder =
        new ProcessBuilder(line).directory(new File("/")).redirectErrorStream(true);
    builder.environment().clear();
    builder.environment().put("PATH", "/usr/bin:/bin");
    builder.environment().put("XDG_RUNTIME_DIR", runtimeDirectory);
    return builder.start();
  }

  private static String finish(Process process, String name) throws IOException {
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
