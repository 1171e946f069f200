package allot.linux.enforce;

import allot.core.Text;
import allot.linux.process.Pidfd;
import allot.linux.process.ProcessId;
import allot.linux.process.ProcessStat;
import allot.linux.sys.KernelText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One round of SIGTERM to a job's processes, less those that have had theirs or will get it. */
public final class Termination {
  public static final int SIGTERM = 15;
  private static final int SIGCONT = 18;

  /** Processes that ignore SIGTERM may fork for ever. */
  private static final int ROUNDS = 3;

  private final Enclosure job;
  private final Set<Integer> spared = new HashSet<>();
  private final List<Enclosure> subJobs = new ArrayList<>();
  private final Map<Integer, Integer> signalsByGroup = new HashMap<>();

  public Termination(Enclosure job) {
    this.job = job;
  }

  /** Leaves out a sub-job, which has no enclosure while it waits. */
  public void spareSubJob(
      ProcessId process, @Nullable ProcessId wrapper, @Nullable Enclosure enclosure) {
    spared.add(process.pid());
    if (wrapper != null) {
      spared.add(wrapper.pid());
    }
    if (enclosure != null) {
      subJobs.add(enclosure);
    }
  }

  /** Leaves out the members of a process group that has had SIGTERM, or that handle its signal. */
  public void spareGroup(int group, int signal) {
    signalsByGroup.put(group, signal);
  }

  /** Returns the names of the processes that it signalled. */
  public List<String> send() throws IOException {
    List<ProcessStat> all = list();
    List<ProcessStat> due = all.stream().filter(this::isDue).toList();
    // Those that die with the rest, as when memory runs out, were not left behind.
    List<String> names = namesOf(due.stream().filter(process -> !process.isKilled()).toList());
    signal(due, SIGTERM);
    // A stopped process would never handle the signal.
    signal(all, SIGCONT);
    signalNewcomers(all);
    return names;
  }

  private List<ProcessStat> list() throws IOException {
    // In this order, a process that a sub-job forks meanwhile is in both lists or in neither.
    List<ProcessStat> all = job.findAll();
    for (Enclosure subJob : subJobs) {
      subJob.findAll().forEach(process -> spared.add(process.pid()));
    }
    return all;
  }

  /**
   * Reaches what was forked between the list and the signal. Where a process has a handler, a
   * newcomer may be its way of saving, and is left alone.
   */
  private void signalNewcomers(List<ProcessStat> listed) throws IOException {
    Set<ProcessId> known = new HashSet<>();
    List<ProcessStat> last = listed;
    for (int round = 0; round < ROUNDS && !last.isEmpty(); round++) {
      if (last.stream().anyMatch(process -> process.catches(SIGTERM))) {
        return;
      }
      last.forEach(process -> known.add(process.id()));
      last = list().stream().filter(found -> !known.contains(found.id()) && isDue(found)).toList();
      signal(last, SIGTERM);
    }
  }

  /** Signals the processes of a job that have a handler, and returns whether there are any. */
  public static boolean signalHandlers(Enclosure job, int signal) throws IOException {
    List<ProcessStat> due = job.findAll().stream().filter(each -> each.catches(signal)).toList();
    signal(due, signal);
    return !due.isEmpty();
  }

  private static void signal(List<ProcessStat> processes, int signal) throws IOException {
    for (ProcessStat process : processes) {
      Pidfd.trySignal(process.id(), signal);
    }
  }

  private boolean isDue(ProcessStat process) {
    Integer signal = signalsByGroup.get(process.group());
    return !spared.contains(process.pid())
        && !(process.exitSignal() == 0 && spared.contains(process.parent()))
        && !(signal != null && (signal == SIGTERM || process.catches(signal)));
  }

  /** As in {@code sleep (4711)}. A wrapper's signal probe is not worth naming. */
  public static List<String> namesOf(List<ProcessStat> processes) throws IOException {
    List<String> names = new ArrayList<>();
    for (ProcessStat process : processes) {
      String name = KernelText.read("/proc/" + process.pid() + "/comm");
      if (name != null && process.exitSignal() != 0) {
        names.add(Text.printable(name.strip()) + " (" + process.pid() + ")");
      }
    }
    return names;
  }
}
