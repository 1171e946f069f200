package allot.agent.recovery;

import allot.agent.engine.Engine;
import allot.agent.engine.LiveJob;
import allot.agent.engine.Services;
import allot.agent.state.ExitFiles;
import allot.agent.state.JobRecord;
import allot.core.lifecycle.Event;
import allot.linux.process.Pidfd;
import allot.linux.process.ProcessId;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes over the jobs that an earlier agent left, from their records and the kernel. */
public final class Adoption {
  private static final Logger LOG = LoggerFactory.getLogger(Adoption.class);

  private Adoption() {}

  /** Runs before the loop does, with the records in the order of their numbers. */
  public static void adopt(Engine engine, List<JobRecord> records) throws IOException {
    Services services = engine.services();
    Map<Long, ExitFiles.Status> exits = services.exits().read(records);
    Set<String> numbers = new HashSet<>();
    List<LiveJob> exited = new ArrayList<>();
    List<LiveJob> unsupervised = new ArrayList<>();
    for (JobRecord record : records) {
      JobRecord.Requester requester = record.requester();
      ExitFiles.Status exit = exits.get(record.job().number());
      if (!requester.bootId().equals(services.bootId())) {
        engine.retire(record, exit);
        continue;
      }
      Pidfd process = open(requester.process());
      Pidfd wrapper = open(requester.supervisor());
      LiveJob job =
          engine.recover(ClockJumps.redated(record, 0, services.clock()), process, wrapper, exit);
      numbers.add(Long.toString(job.number));
      if (process == null) {
        exited.add(job);
      }
      if (wrapper == null && requester.supervisor() != null) {
        unsupervised.add(job);
      }
    }
    services.files().removeAllBut(numbers);
    if (!numbers.isEmpty()) {
      LOG.info("adopted {} jobs, of which {} had ended meanwhile", numbers.size(), exited.size());
    }
    // Only now, when each job's sub-jobs are known.
    exited.forEach(job -> engine.post(job, new Event.ProcessExited(false)));
    unsupervised.forEach(job -> engine.post(job, new Event.WrapperExited()));
    engine.open();
    engine.queue().reportUnrunnable().ifPresent(LOG::warn);
  }

  private static @Nullable Pidfd open(@Nullable ProcessId process) throws IOException {
    return process == null ? null : Pidfd.open(process).orElse(null);
  }
}
