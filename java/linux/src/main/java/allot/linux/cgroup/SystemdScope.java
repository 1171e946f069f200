package allot.linux.cgroup;

import allot.linux.process.Self;
import java.io.File;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/**
 * A delegated scope, apart from the agent's own unit so that jobs outlive a restart. systemd
 * removes an empty scope, so a sleeping keeper stays in it.
 */
final class SystemdScope {
  /** Leaves a keeper behind, detached from us, and says where it is. */
  private static final String KEEPER = "sleep infinity >/dev/null 2>&1 & cat /proc/self/cgroup";

  private static final int LEAVE_TRIES = 1000;
  private static final long LEAVE_PAUSE_NANOS = 10_000_000;

  private final Hierarchy hierarchy;
  private final String unit;
  private final String manager = Self.uid() == 0 ? "--system" : "--user";
  private final Systemd systemd;

  SystemdScope(Hierarchy hierarchy, String unit, Map<String, String> environment) {
    this.hierarchy = hierarchy;
    this.unit = unit;
    this.systemd = new Systemd(environment);
  }

  /** Whether there is a manager to ask: the system's for root, and otherwise the user's own. */
  boolean hasManager() {
    return Self.uid() == 0 || new File(systemd.runtimeDirectory, "systemd/private").exists();
  }

  /**
   * Whether a unit's cgroup has {@code Delegate=yes}. Its manager is asked, since the mark on the
   * directory depends on systemd's version, and before 251 takes a privilege to read.
   */
  boolean isDelegated(Cgroup other) throws IOException {
    String owner = other.parent().toString().contains("/user@") ? "--user" : "--system";
    return systemd
        .run("systemctl", owner, "show", "--property=Delegate", "--value", other.name())
        .trim()
        .equals("yes");
  }

  /** Starts the scope unless it is running, and returns its cgroup. */
  Cgroup start() throws IOException {
    String path;
    try {
      String where =
          systemd.run(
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
      path =
          systemd
              .run("systemctl", manager, "show", "--property=ControlGroup", "--value", unit)
              .trim();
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
      Process shell = systemd.launch("sh", "-c", "read -r moved; " + KEEPER);
      try {
        keeper.adopt((int) shell.pid());
      } catch (IOException e) {
        shell.destroyForcibly();
        throw e;
      }
      Systemd.finish(shell, "the keeper");
    }
  }

  /**
   * Has a user's systemd take this process from its login session into a scope of its own. A logout
   * then leaves it running, and it may move its children into the scope of its jobs.
   */
  void leaveSession() throws IOException {
    if (Self.uid() == 0 || !isInSession()) {
      return;
    }
    String name = unit.replace(".scope", "-agent" + Self.pid() + ".scope");
    callManager(
        "StartTransientUnit ssa(sv)a(sa(sv)) %s fail 3 PIDs au 1 %s".formatted(name, Self.pid())
            + " Description s allot CollectMode s inactive-or-failed 0");
    // The call only queues the job.
    for (int tries = 0; tries < LEAVE_TRIES && isInSession(); tries++) {
      LockSupport.parkNanos(LEAVE_PAUSE_NANOS);
    }
  }

  /** Has systemd move a process to this path below the scope. */
  void attach(int pid, String path) throws IOException {
    callManager("AttachProcessesToUnit ssau %s /%s 1 %s".formatted(unit, path, pid));
  }

  /** No name of a unit or of one of our cgroups holds a space. */
  private void callManager(String call) throws IOException {
    String object = "org.freedesktop.systemd1 /org/freedesktop/systemd1";
    String line = "busctl %s call %s org.freedesktop.systemd1.Manager %s";
    systemd.run(line.formatted(manager, object, call).split(" ", -1));
  }

  private boolean isInSession() throws IOException {
    Cgroup own = hierarchy.cgroupOf(Self.pid());
    return own != null && own.name().startsWith("session-");
  }

  /** Returns once the scope is gone. */
  void stop() throws IOException {
    systemd.run("systemctl", manager, "stop", unit);
  }
}
