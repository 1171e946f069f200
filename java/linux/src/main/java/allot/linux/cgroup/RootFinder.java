package allot.linux.cgroup;

import allot.core.knob.Variable;
import allot.linux.process.Self;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides where an agent's cgroups go. */
public final class RootFinder {
  /** The agent must do without cgroups. The message has the cause and the cure. */
  public static final class NoRoot extends Exception {
    NoRoot(String message) {
      super(message);
    }
  }

  private final Hierarchy hierarchy;
  private final Path stateDirectory;
  private final Map<String, String> environment;

  private RootFinder(Hierarchy hierarchy, Path stateDirectory, Map<String, String> environment) {
    this.hierarchy = hierarchy;
    this.stateDirectory = stateDirectory;
    this.environment = environment;
  }

  /**
   * Makes or finds the root, and locks it.
   *
   * @param previous the last agent's root, which wins while it exists since its jobs are there
   * @throws IOException if the root that was asked for cannot be used, or another agent has it
   */
  public static Root find(
      Optional<String> configured,
      Optional<String> previous,
      Path stateDirectory,
      Map<String, String> environment)
      throws IOException, NoRoot {
    // For the build, which runs an agent to list its classes, and for benchmarks of watched limits.
    if ("none".equals(System.getProperty("allot.cgroups"))) {
      throw new NoRoot("the agent was started with -Dallot.cgroups=none");
    }
    if (environment.containsKey(Variable.SLURM_JOB_ID.key())
        || Engines.showSlurm(ProcessCgroups.of(Self.pid()))) {
      throw new NoRoot(
          "the agent is inside a Slurm job, where cgroups of its own would leak and drain the node;"
              + " use srun --exact for shares that the kernel enforces");
    }
    Hierarchy hierarchy = Hierarchy.unified();
    if (hierarchy == null) {
      String cause = "no cgroup v2 file system is mounted; boot with cgroup v2";
      if (configured.isPresent()) {
        throw new IOException("CGROUP_ROOT is set, but " + cause + ", or unset it");
      }
      throw new NoRoot(cause);
    }
    return new RootFinder(hierarchy, stateDirectory, environment).find(configured, previous);
  }

  private Root find(Optional<String> configured, Optional<String> previous)
      throws IOException, NoRoot {
    Cgroup asked = configured.isPresent() ? parse(configured.get()) : null;
    Cgroup last = previous.isPresent() ? new Cgroup(previous.get()) : null;
    if (last != null && !last.equals(asked) && hierarchy.top().contains(last) && last.exists()) {
      return last.child(Names.KEEPER).exists()
          ? Root.take(hierarchy, last, last, new SystemdScope(hierarchy, last.name(), environment))
          : Root.take(hierarchy, last, last.parent(), null);
    }
    if (asked != null) {
      try {
        return Root.take(hierarchy, asked, hierarchy.top(), null);
      } catch (IOException e) {
        throw new IOException("cannot use CGROUP_ROOT: " + e.getMessage(), e);
      }
    }
    try {
      return choose();
    } catch (Root.Taken e) {
      throw e;
    } catch (IOException e) {
      String asRoot = Self.uid() == 0 ? "" : "run the agent as root, or ";
      throw new NoRoot(
          e.getMessage()
              + "; "
              + asRoot
              + "set CGROUP_ROOT to an empty cgroup that the agent may write");
    }
  }

  private Cgroup parse(String configured) throws IOException {
    Path mount = Path.of(hierarchy.top().toString());
    Path path;
    try {
      path = mount.resolve(configured).normalize();
    } catch (InvalidPathException e) {
      throw new IOException("CGROUP_ROOT is not a path: " + e.getMessage(), e);
    }
    if (!path.startsWith(mount) || path.equals(mount)) {
      throw new IOException(
          "CGROUP_ROOT = "
              + configured
              + " is not below the cgroup v2 mount; write a directory such as "
              + mount
              + "/allot, or just allot");
    }
    return new Cgroup(path.toString());
  }

  private Root choose() throws IOException {
    String name = Names.root(stateDirectory);
    Cgroup start = hierarchy.cgroupOf(Self.pid());
    if (start == null) {
      throw new IOException("the agent's own cgroup is not under " + hierarchy.top());
    }
    if (start.name().equals(Names.OUTSIDE)) {
      start = start.parent();
    }
    if (Systemd.isRunning()) {
      SystemdScope scope = new SystemdScope(hierarchy, name + ".scope", environment);
      IOException failure = null;
      if (scope.hasManager() && !isInsideAllocation(start)) {
        try {
          Cgroup cgroup = scope.start();
          return Root.take(hierarchy, cgroup, cgroup, scope);
        } catch (Root.Taken e) {
          throw e;
        } catch (IOException e) {
          failure = e;
        }
      }
      requireDelegated(start, scope, failure);
    }
    List<String> offered = start.readWords("cgroup.controllers");
    boolean hasUse =
        offered.contains("cpuset") || offered.contains("memory") || offered.contains("pids");
    if (!start.mayMoveWithin()) {
      throw new IOException("the agent may not write its own cgroup, " + start);
    }
    if (hasUse && !CgroupEvacuation.isPossible(start)) {
      throw new IOException("the agent shares its cgroup, " + start + ", with other processes");
    }
    return Root.take(hierarchy, start.child(name), start, null);
  }

  /** A scope would lie outside the allocation. Limits on the system agent's unit are its own. */
  private boolean isInsideAllocation(Cgroup start) throws IOException {
    return Engines.holding(hierarchy.pathOf(start), null) != null
        || (!Names.isSystemAgent(stateDirectory)
            && OuterLimits.find(hierarchy, start, hierarchy.top()) != null);
  }

  /** Root can write any unit's cgroup, but systemd undoes that unless the unit is delegated. */
  private static void requireDelegated(
      Cgroup start, SystemdScope systemd, @Nullable IOException scopeFailure) throws IOException {
    boolean isUnit = start.name().endsWith(".service") || start.name().endsWith(".scope");
    boolean usable =
        start.mayMoveWithin() && (Self.uid() != 0 || !isUnit || systemd.isDelegated(start));
    if (!usable) {
      throw scopeFailure != null
          ? scopeFailure
          : new IOException("the agent's systemd unit, " + start.name() + ", lacks Delegate=yes");
    }
  }
}
