package allot.agent.jobs;

import allot.agent.loop.Lane;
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
  private final Ledger ledger;
  private final WaitingRoom waitingRoom;
  private final Launcher launcher;
  private final Ender ender;
  private final Audit audit;

  Adoption(
      Services services, Ledger ledger, WaitingRoom waitingRoom, Launcher launcher, Ender ender) {
    this.services = services;
    this.ledger = ledger;
    this.waitingRoom = waitingRoom;
    this.launcher = launcher;
    this.ender = ender;
    this.audit = new Audit(services, ledger, ender, waitingRoom::schedule);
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
        ender.removeStored(record);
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
    over.forEach(ender::end);
    audit.begin();
    waitingRoom.reportUnrunnable().ifPresent(LOG::warn);
  }

  private LiveJob revive(JobRecord record) throws IOException {
    LiveJob parent = ledger.parentOf(record.job());
    LiveJob job = new LiveJob(record, parent, new Lane(services.loop()));
    ender.follow(job, open(record.requester().process()), open(record.requester().supervisor()));
    ledger.add(job);
    if (record.grant() == null) {
      waitingRoom.keep(job);
    } else {
      launcher.adopt(job);
    }
    return job;
  }

  private static @Nullable Pidfd open(@Nullable ProcessId process) throws IOException {
    return process == null ? null : Pidfd.open(process).orElse(null);
  }
}
