package allot.linux.cgroup;

import allot.core.machine.Host.Bound;
import allot.core.resource.Amounts;
import allot.linux.sys.KernelText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the limits that someone else has put on a process's cgroups. */
public final class OuterLimits {
  /** What v1 shows for no limit is a little below the largest long. */
  private static final long UNLIMITED = 1L << 62;

  private static final String V1_MEMORY = "memory.limit_in_bytes";
  private static final String V1_QUOTA = "cpu.cfs_quota_us";

  private OuterLimits() {}

  /**
   * Describes the first CPU, memory or device limit that a process would shed by going from one v2
   * cgroup to another; null if there is none. Limits on whole users do not count.
   */
  public static @Nullable String find(Hierarchy hierarchy, Cgroup from, Cgroup to)
      throws IOException {
    for (Cgroup level = from; !level.contains(to); level = level.parent()) {
      String kind = isUserSlice(level.name()) ? null : kindOfLimit(level);
      if (kind != null) {
        return "the cgroup " + hierarchy.pathOf(level) + ", which has a " + kind + " limit";
      }
    }
    return null;
  }

  private static boolean isUserSlice(String name) {
    return name.equals("user.slice")
        || (name.startsWith("user-")
            && name.endsWith(".slice")
            && KernelText.isDigit(name.charAt(5)));
  }

  private static @Nullable String kindOfLimit(Cgroup cgroup) throws IOException {
    if (isSet(cgroup, "memory.max") || isSet(cgroup, "memory.high")) {
      return "memory";
    }
    if (isSet(cgroup, "cpuset.cpus") || isSet(cgroup, "cpu.max")) {
      return "CPU";
    }
    return cgroup.hasDeviceFilter() ? "device" : null;
  }

  private static boolean isSet(Cgroup cgroup, String file) throws IOException {
    String value = cgroup.readLine(file);
    return !value.isEmpty() && KernelText.isDigit(value.charAt(0));
  }

  /** The CPU and memory limits on a process, in every hierarchy that shows its cgroup. */
  public static List<Bound> above(@Nullable Hierarchy unified, ProcessCgroups process)
      throws IOException {
    // Reading the mounts is slow, and only v1 needs it.
    List<Hierarchy> hierarchies = unified == null ? List.of() : List.of(unified);
    List<Bound> bounds = new ArrayList<>();
    for (Hierarchy hierarchy : process.legacy().isEmpty() ? hierarchies : Hierarchy.mounted()) {
      Cgroup cgroup = hierarchy.cgroupOf(process);
      if (cgroup != null) {
        bounds.addAll(from(cgroup, hierarchy));
      }
    }
    return bounds;
  }

  /** The CPU and memory limits on a cgroup and on those above it. */
  public static List<Bound> from(Cgroup cgroup, Hierarchy hierarchy) {
    List<Bound> bounds = new ArrayList<>();
    Cgroup top = hierarchy.top();
    boolean v1Memory = hierarchy.version() == 1 && hierarchy.controllers().contains("memory");
    for (Cgroup at = cgroup; top.contains(at); at = at.parent()) {
      if (hierarchy.version() == 2) {
        addMemory(bounds, at, "memory.max", at.readOrEmpty("memory.max"));
        // The kernel stalls whatever is above this one, so a grant beyond it could not be used.
        addMemory(bounds, at, "memory.high", at.readOrEmpty("memory.high"));
        addCpus(bounds, at, "cpu.max", at.readOrEmpty("cpu.max"));
      } else if (v1Memory) {
        addMemory(bounds, at, V1_MEMORY, at.readOrEmpty(V1_MEMORY));
      } else if (hierarchy.controllers().contains("cpu")) {
        String period = at.readOrEmpty("cpu.cfs_period_us");
        addCpus(bounds, at, V1_QUOTA, at.readOrEmpty(V1_QUOTA) + " " + period);
      }
    }
    if (v1Memory) {
      // Version 1 also tells a container of a tighter limit on a cgroup that it cannot see.
      String limit = KernelText.value(top.readOrEmpty("memory.stat"), "hierarchical_memory_limit");
      if (limit != null && !limit.equals(top.readOrEmpty(V1_MEMORY))) {
        addMemory(bounds, top, "memory.stat", limit);
      }
    }
    return bounds;
  }

  private static void addMemory(List<Bound> bounds, Cgroup cgroup, String file, String text) {
    long bytes = KernelText.number(text);
    if (bytes >= 1 << 20 && bytes < UNLIMITED) {
      bounds.add(new Bound(Amounts.MEMORY, bytes >> 20, cgroup + "/" + file));
    }
  }

  /**
   * From "QUOTA PERIOD", where no quota is "max" or -1. It is rounded down, to at least one CPU,
   * since jobs on more CPUs than the quota pays for would be throttled.
   */
  private static void addCpus(List<Bound> bounds, Cgroup cgroup, String file, String text) {
    long quota = KernelText.number(text);
    long period = KernelText.numberAt(text, text.indexOf(' ') + 1);
    if (quota > 0 && period > 0) {
      bounds.add(new Bound(Amounts.CPUS, Math.max(1, quota / period), cgroup + "/" + file));
    }
  }
}
