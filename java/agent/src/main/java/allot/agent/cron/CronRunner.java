package allot.agent.cron;

import allot.core.config.Words;
import allot.core.machine.CronAds;
import allot.core.machine.CronJob;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Runs the STARTD_CRON scripts, each on a thread of its own, and keeps their latest ads. */
public final class CronRunner implements AutoCloseable {
  private static final long CLOSE_MILLIS = 2000;

  private final Consumer<CronAds> onChange;

  /** By upper-case name, in the order of the configuration. */
  private Map<String, CronTask> tasks = new LinkedHashMap<>();

  private CronAds published = CronAds.NONE;
  private boolean configured;
  private boolean closed;

  /** {@code onChange} gets the whole current picture, on any thread, and must not block. */
  public CronRunner(Consumer<CronAds> onChange) {
    this.onChange = onChange;
  }

  /**
   * Starts and stops scripts to match the list, and does not block. One that has not changed keeps
   * its schedule. One that has keeps its ads until it prints again.
   */
  public synchronized void configure(List<CronJob> jobs) {
    if (closed) {
      return;
    }
    Map<String, CronTask> earlier = tasks;
    tasks = new LinkedHashMap<>();
    for (CronJob job : jobs) {
      String key = Words.upper(job.name());
      CronTask task = earlier.remove(key);
      if (task != null && task.job().equals(job)) {
        task.reloaded();
      } else {
        List<CronAds.Report> inherited = task == null ? List.of() : task.reports();
        if (task != null) {
          task.stop();
        }
        task = new CronTask(job, inherited, this::publish);
        task.start(configured);
      }
      tasks.put(key, task);
    }
    earlier.values().forEach(CronTask::stop);
    configured = true;
    publish();
  }

  private synchronized void publish() {
    List<CronAds.Report> reports = new ArrayList<>();
    tasks.values().forEach(task -> reports.addAll(task.reports()));
    CronAds current = new CronAds(reports);
    if (!closed && !current.equals(published)) {
      published = current;
      onChange.accept(current);
    }
  }

  /** Kills the scripts that are running. */
  @Override
  public void close() {
    List<CronTask> running;
    synchronized (this) {
      closed = true;
      running = List.copyOf(tasks.values());
    }
    running.forEach(CronTask::stop);
    running.forEach(task -> task.awaitEnd(CLOSE_MILLIS));
  }
}
