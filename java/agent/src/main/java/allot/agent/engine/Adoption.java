package allot.agent.engine;

import allot.agent.loop.SerialExecutor;
import allot.agent.state.JobRecord;
import allot.linux.process.Pidfd;
import allot.linux.process.ProcessId;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes over the jobs that an earlier agent left, from their records and the kernel. */
final class Adoption {
  private static final Logger LOG = LoggerFactory.getLogger(Adoption.class);

  private final Services services;
  private final JobRegistry registry;
  private final JobQueue queue;
  private final Launcher launcher;
  private final JobTerminator terminator;
  private final Audit audit;

  Adoption(
      Services services,
      JobRegistry registry,
      JobQueue queue,
      Launcher launcher,
      JobTerminator terminator) {
    this.services = services;
    this.registry = registry;
    this.queue = queue;
    this.launcher = launcher;
    this.terminator = terminator;
    this.audit = new Audit(services, registry, terminator, queue::schedule);
  }

  List<String> strays() {
    return audit.strays();
  }

  /** Runs before the loop does, with the records in the order of their numbers. */
  void adopt(List<JobRecord> records) throws IOException {
    List<LiveJob> over = new ArrayList<>();
    Set<String> numbers = new HashSet<>();
    for (JobRecord record : records) {
      if (!record.requester().bootId().equals(services.bootId())) {
        terminator.removeStored(record);
        continue;
      }
      LiveJob job = revive(ClockJumps.redated(record, 0));
      numbers.add(Long.toString(job.number));
      if (job.process == null
          || (job.supervisor == null && record.requester().supervisor() != null)) {
        over.add(job);
      }
    }
    services.files().removeAllBut(numbers);
    if (!numbers.isEmpty()) {
      LOG.info("adopted {} jobs, of which {} had ended meanwhile", numbers.size(), over.size());
    }
    over.forEach(terminator::end);
    audit.begin();
    queue.reportUnrunnable().ifPresent(LOG::warn);
  }

  private LiveJob revive(JobRecord record) throws IOException {
    LiveJob parent = registry.parentOf(record.job());
    LiveJob job = new LiveJob(record, parent, new SerialExecutor(services.loop()));
    terminator.follow(
        job, open(record.requester().process()), open(record.requester().supervisor()));
    registry.add(job);
    if (record.grant() == null) {
      queue.keep(job);
    } else {
      launcher.adopt(job);
    }
    return job;
  }

  private static @Nullable Pidfd open(@Nullable ProcessId process) throws IOException {
    return process == null ? null : Pidfd.open(process).orElse(null);
  }
}
