package allot.linux.cgroup;

import allot.linux.sys.KernelText;
import allot.linux.sys.Native;
import java.nio.file.Path;
import java.util.zip.CRC32;

/** The names of the cgroups that allot makes. */
public final class Names {
  /** In each slot's directory: the job's own processes. */
  public static final String LEAF = "job";

  /** Beside the leaf, where allot-container has Docker put a job's containers. */
  public static final String CONTAINERS = "containers";

  /** The group of the jobs that name none. */
  public static final String UNGROUPED = "ungrouped";

  /** Takes the processes of a cgroup that must hand controllers down, and so may hold none. */
  static final String OUTSIDE = "allot-outside";

  /** Holds the process that keeps a systemd scope alive. */
  static final String KEEPER = "allot-keeper";

  /** Holds the wrappers of submitted jobs, which must not end with the agent's own cgroup. */
  static final String WRAPPERS = "allot-wrappers";

  /** Exists for a moment at start, to try the limits on. */
  public static final String PROBE = "allot-probe";

  private static final Path SYSTEM_STATE = Path.of("/var/lib/allot");
  private static final int MAX_READABLE = 32;

  private Names() {}

  public static boolean isSlot(String name) {
    return name.length() > 4 && name.startsWith("slot") && KernelText.isDigit(name.charAt(4));
  }

  /** One part of a group's name. It has no dot, as every cgroup file has. */
  public static String ofGroup(String part) {
    boolean taken =
        isSlot(part)
            || part.equals(UNGROUPED)
            || part.equals(LEAF)
            || part.startsWith("allot-")
            || part.startsWith("_");
    return taken ? "_" + part : part;
  }

  /** Whether it is one of those in which allot keeps processes that are no job's. */
  public static boolean isAside(String name) {
    return name.equals(KEEPER) || name.equals(OUTSIDE) || name.equals(WRAPPERS);
  }

  static boolean isSystemAgent(Path stateDirectory) {
    return stateDirectory.toAbsolutePath().normalize().equals(SYSTEM_STATE);
  }

  /** An agent's root: the end of its state directory's path to read, and a checksum of it all. */
  static String root(Path stateDirectory) {
    if (isSystemAgent(stateDirectory)) {
      return "allot";
    }
    String path = stateDirectory.toAbsolutePath().normalize().toString();
    StringBuilder name = new StringBuilder("allot-");
    for (int i = Math.max(1, path.length() - MAX_READABLE); i < path.length(); i++) {
      char c = path.charAt(i);
      name.append(c < 128 && Character.isLetterOrDigit(c) ? c : '_');
    }
    CRC32 checksum = new CRC32();
    checksum.update(Native.bytes(path));
    return name.append('-').append(Long.toHexString(checksum.getValue())).toString();
  }
}
