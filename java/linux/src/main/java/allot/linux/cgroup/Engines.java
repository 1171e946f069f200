package allot.linux.cgroup;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Recognizes batch jobs and containers by how their engines name cgroups. */
public final class Engines {
  public static final String SLURM = "a Slurm job";

  private Engines() {}

  /**
   * What holds a process at the path, such as "a Docker container", or null if nothing does.
   *
   * @param ours another path in that hierarchy; an engine that holds it too does not count
   */
  public static @Nullable String holding(String path, @Nullable String ours) {
    if (path.equals(ours)) {
      return null;
    }
    List<String> names = names(path);
    List<String> ourNames = ours == null ? List.of() : names(ours);
    boolean shared = true;
    boolean belowSlurm = false;
    String parent = "";
    for (int i = 0; i < names.size(); i++) {
      String name = names.get(i);
      shared = shared && i < ourNames.size() && name.equals(ourNames.get(i));
      String engine = shared ? null : belowSlurm ? SLURM : named(names.get(0), parent, name);
      if (engine != null) {
        return engine;
      }
      belowSlurm |=
          name.equals("slurm") || name.startsWith("slurm_") || name.endsWith("slurmstepd.scope");
      parent = name;
    }
    return null;
  }

  /** Whether a process is in a Slurm job, whatever else holds it. */
  public static boolean showSlurm(Membership process) {
    List<String> paths = new ArrayList<>(process.legacy().values());
    if (process.unified() != null) {
      paths.add(process.unified());
    }
    for (String path : paths) {
      // With all but its last name shared, only the innermost engine shows.
      if (SLURM.equals(holding(path, path.substring(0, path.lastIndexOf('/'))))) {
        return true;
      }
    }
    return false;
  }

  private static @Nullable String named(String top, String parent, String name) {
    if (parent.startsWith("htcondor")
        || name.startsWith("condor_")
        || (name.contains("_slot") && name.contains("@"))) {
      return "an HTCondor job";
    }
    if (parent.startsWith("kubepods")
        || (top.equals("kubepods") && (name.startsWith("pod") || parent.startsWith("pod")))
        || name.startsWith("cri-containerd-")
        || name.startsWith("crio-")) {
      return "a Kubernetes pod";
    }
    if (parent.equals("docker") || (name.startsWith("docker-") && name.endsWith(".scope"))) {
      return "a Docker container";
    }
    if (name.startsWith("libpod-")) {
      return "a Podman container";
    }
    if (parent.equals("lxc") || parent.equals("lxc.payload") || name.startsWith("lxc.payload.")) {
      return "an LXC container";
    }
    return Names.isSlot(parent) && name.equals(Names.LEAF) ? "another allot agent's slot" : null;
  }

  private static List<String> names(String path) {
    List<String> names = new ArrayList<>();
    for (int start = 1, end; start < path.length(); start = end + 1) {
      end = path.indexOf('/', start);
      end = end < 0 ? path.length() : end;
      names.add(path.substring(start, end));
    }
    return names;
  }
}
