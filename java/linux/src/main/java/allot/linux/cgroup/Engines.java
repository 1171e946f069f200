package allot.linux.cgroup;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Recognizes batch jobs and containers by how their engines name cgroups. */
public final class Engines {
  private static final String SLURM = "a Slurm job";

  private Engines() {}

  /**
   * What holds a process at the path, or null if nothing does. The answer is the same throughout
   * one job or container, and for no other: "a Docker container (/docker/0a1b)".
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
    for (int i = 0; i < names.size(); i++) {
      shared = shared && i < ourNames.size() && names.get(i).equals(ourNames.get(i));
      String engine = shared ? null : named(names, i);
      if (engine != null) {
        return engine + " (/" + String.join("/", names.subList(0, i + 1)) + ")";
      }
    }
    return null;
  }

  /** Whether a process is in a Slurm job, whatever else holds it. */
  public static boolean showSlurm(ProcessCgroups process) {
    List<String> paths = new ArrayList<>(process.legacy().values());
    if (process.unified() != null) {
      paths.add(process.unified());
    }
    for (String path : paths) {
      List<String> names = names(path);
      for (int i = 0; i < names.size(); i++) {
        if (SLURM.equals(named(names, i))) {
          return true;
        }
      }
    }
    return false;
  }

  /** The engine of which the path, up to that name, is one job or container. */
  private static @Nullable String named(List<String> names, int index) {
    String name = names.get(index);
    String parent = index > 0 ? names.get(index - 1) : "";
    if (parent.endsWith("slurmstepd.scope")
        || (name.startsWith("job_") && parent.startsWith("uid_"))) {
      return SLURM;
    }
    if (parent.startsWith("htcondor")
        || name.startsWith("condor_")
        || (name.contains("_slot") && name.contains("@"))) {
      return "an HTCondor job";
    }
    if ((parent.startsWith("pod") && names.subList(0, index).contains("kubepods"))
        || (parent.contains("kubepods") && parent.contains("-pod"))
        || name.startsWith("cri-containerd-")
        || name.startsWith("crio-")) {
      return "a Kubernetes container";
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
    return List.of(path.substring(1).split("/", 0));
  }
}
