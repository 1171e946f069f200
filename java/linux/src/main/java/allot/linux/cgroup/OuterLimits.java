package allot.linux.cgroup;

import allot.linux.sys.KernelText;
import java.io.IOException;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Reads the limits that someone else has put on a process's cgroups. */
public final class OuterLimits {
  /** What v1 shows for no limit is a little below the largest long. */
  private static final long UNLIMITED = 1L << 62;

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

  /** The smallest memory limit above a process, in either version. */
  public static OptionalLong memoryMib(@Nullable Hierarchy unified, ProcessCgroups process)
      throws IOException {
    long bytes = smallest(unified, process.unified(), cgroup -> limit(cgroup, "memory.max"));
    String legacy = process.legacyPath("memory");
    if (legacy != null) {
      Reading reading = cgroup -> limit(cgroup, "memory.limit_in_bytes");
      bytes = Math.min(bytes, smallest(Hierarchy.legacy("memory"), legacy, reading));
    }
    return bytes < UNLIMITED ? OptionalLong.of(bytes >> 20) : OptionalLong.empty();
  }

  /** The smallest CPU quota above a process, in either version, rounded up to whole CPUs. */
  public static OptionalInt cpuQuota(@Nullable Hierarchy unified, ProcessCgroups process)
      throws IOException {
    long cpus = smallest(unified, process.unified(), cgroup -> quota(cgroup.readLine("cpu.max")));
    String legacy = process.legacyPath("cpu");
    if (legacy != null) {
      Reading reading =
          cgroup ->
              quota(
                  cgroup.readLine("cpu.cfs_quota_us") + " " + cgroup.readLine("cpu.cfs_period_us"));
      cpus = Math.min(cpus, smallest(Hierarchy.legacy("cpu"), legacy, reading));
    }
    return cpus < Integer.MAX_VALUE ? OptionalInt.of((int) cpus) : OptionalInt.empty();
  }

  private interface Reading {
    long of(Cgroup cgroup) throws IOException;
  }

  private static long smallest(
      @Nullable Hierarchy hierarchy, @Nullable String path, Reading reading) throws IOException {
    long smallest = UNLIMITED;
    Cgroup level = hierarchy == null ? null : hierarchy.resolve(path);
    while (hierarchy != null && level != null) {
      smallest = Math.min(smallest, reading.of(level));
      level = level.equals(hierarchy.top()) ? null : level.parent();
    }
    return smallest;
  }

  private static long limit(Cgroup cgroup, String file) throws IOException {
    return isSet(cgroup, file) ? KernelText.number(cgroup.readLine(file)) : UNLIMITED;
  }

  /** From "QUOTA PERIOD", where no quota is "max" or -1. */
  private static long quota(String line) {
    long quota = KernelText.number(line);
    long period = KernelText.numberAt(line, line.indexOf(' ') + 1);
    return quota == 0 || period == 0 ? UNLIMITED : (quota + period - 1) / period;
  }
}
