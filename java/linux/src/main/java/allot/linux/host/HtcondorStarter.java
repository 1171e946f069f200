package allot.linux.host;

import allot.linux.cgroup.Cgroup;
import allot.linux.cgroup.Hierarchy;
import allot.linux.process.Caller;
import allot.linux.process.ProcessId;
import allot.linux.sys.KernelText;
import allot.linux.sys.Stat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The condor_starter that has started a hook or a wrapper, as /proc shows it.
 *
 * @param child the process that it started, which for a wrapper is the job's {@code JobPid}
 */
public record HtcondorStarter(ProcessId id, int startdPid, int child) {
  /** The caller, its supervisor, and the process 1 of any pid namespace. */
  private static final int MOST_BELOW = 3;

  public static Optional<HtcondorStarter> above(Caller caller) throws IOException {
    List<ProcessId> lineage = caller.lineage();
    for (int i = 1; i <= MOST_BELOW && i + 1 < lineage.size(); i++) {
      ProcessId id = lineage.get(i);
      if (KernelText.readOrEmpty("/proc/" + id.pid() + "/comm").strip().equals("condor_starter")) {
        return Optional.of(
            new HtcondorStarter(id, lineage.get(i + 1).pid(), lineage.get(i - 1).pid()));
      }
    }
    return Optional.empty();
  }

  /** Its working directory, if that can be seen and belongs to the job's user. */
  public Optional<String> sandbox(int uid) {
    String link = "/proc/" + id.pid() + "/cwd";
    try {
      Stat directory = Stat.ofTarget(link);
      return directory != null && directory.uid() == uid
          ? Optional.of(Files.readSymbolicLink(Path.of(link)).toString())
          : Optional.empty();
    } catch (IOException hidden) {
      return Optional.empty();
    }
  }

  /** The cgroup that it has made for its child, if it is root's and so cannot be an impostor. */
  public Optional<String> jobCgroup() throws IOException {
    Hierarchy hierarchy = Hierarchy.unified();
    if (hierarchy == null
        || !KernelText.readOrEmpty("/proc/" + id.pid() + "/status").contains("\nUid:\t0\t")) {
      return Optional.empty();
    }
    Cgroup own = hierarchy.cgroupOf(id.pid());
    Cgroup job = hierarchy.cgroupOf(child);
    if (own == null || job == null || job.contains(own)) {
      return Optional.empty();
    }
    // Newer versions start the job in NAME.scope, and give it NAME.slice around that.
    boolean nested = job.name().replaceFirst("\\.scope$", ".slice").equals(job.parent().name());
    return Optional.of((nested && !job.parent().contains(own) ? job.parent() : job).toString());
  }
}
