package allot.linux.host;

import allot.core.resource.Amounts;
import allot.linux.sys.KernelText;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;

/** The limits on this process's cgroups and on those above them. It only reads. */
final class CgroupBounds {
  private static final long MIB = 1 << 20;
  private static final String INHERITED = "hierarchical_memory_limit ";

  private final Findings findings;

  private CgroupBounds(Findings findings) {
    this.findings = findings;
  }

  static void read(List<CgroupMount> mounts, Findings findings) {
    CgroupBounds bounds = new CgroupBounds(findings);
    for (CgroupMount mount : mounts) {
      for (Path at = mount.own(); at != null && at.startsWith(mount.top()); at = at.getParent()) {
        if (mount.version() == 2) {
          bounds.version2(at);
        } else if (mount.controllers().contains("memory")) {
          Path limit = at.resolve("memory.limit_in_bytes");
          bounds.memory(text(limit), limit);
        } else if (mount.controllers().contains("cpu")) {
          Path quota = at.resolve("cpu.cfs_quota_us");
          bounds.quota(text(quota), text(at.resolve("cpu.cfs_period_us")), quota);
        }
      }
      if (mount.version() == 1 && mount.controllers().contains("memory")) {
        bounds.aboveTheMount(mount.top());
      }
    }
  }

  private void version2(Path cgroup) {
    for (String name : List.of("memory.max", "memory.high")) {
      memory(text(cgroup.resolve(name)), cgroup.resolve(name));
    }
    Path file = cgroup.resolve("cpu.max");
    String[] quotaAndPeriod = text(file).split(" ", -1);
    if (quotaAndPeriod.length == 2) {
      quota(quotaAndPeriod[0], quotaAndPeriod[1], file);
    }
  }

  /** Version 1 also tells a container of a tighter limit on a cgroup that it cannot see. */
  private void aboveTheMount(Path top) {
    Path file = top.resolve("memory.stat");
    String ownLimit = text(top.resolve("memory.limit_in_bytes"));
    text(file)
        .lines()
        .filter(line -> line.startsWith(INHERITED) && !line.equals(INHERITED + ownLimit))
        .forEach(line -> memory(line.substring(INHERITED.length()), file));
  }

  /** No limit reads "max" on v2, and on v1 is a number of 19 digits: neither is a number here. */
  private void memory(String bytes, Path source) {
    OptionalLong limit = Findings.wholeNumber(bytes);
    if (limit.orElse(0) >= MIB) {
      findings.add(Amounts.MEMORY, limit.getAsLong() / MIB, source.toString());
    }
  }

  /** Rounded down, since jobs on more CPUs than the quota pays for would be throttled. */
  private void quota(String micros, String periodMicros, Path source) {
    long quota = Findings.wholeNumber(micros).orElse(0);
    long period = Findings.wholeNumber(periodMicros).orElse(0);
    if (quota > 0 && period > 0) {
      findings.add(Amounts.CPUS, Math.max(1, quota / period), source.toString());
    }
  }

  private static String text(Path file) {
    return KernelText.tryRead(file).orElse("");
  }
}
