package allot.agent.jobs;

import allot.agent.loop.Lane;
import allot.agent.state.JobRecord;
import allot.core.schedule.Hold;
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
  private static final long RECHECK_MILLIS = 2000;

  private final Services services;
  private final Ledger ledger;
  private final WaitingRoom waitingRoom;
  private final Launcher launcher;
  private final Ender ender;

  /** Slot directories that hold processes but have no record, children first. */
  private List<String> strays = List.of();

  Adoption(
      Services services, Ledger ledger, WaitingRoom waitingRoom, Launcher launcher, Ender ender) {
    this.services = services;
    this.ledger = ledger;
    this.waitingRoom = waitingRoom;
    this.launcher = launcher;
    this.ender = ender;
  }

  List<String> strays() {
    return strays;
  }

  /** Runs before the loop does, with the records in the order of their numbers. */
  void adopt(List<JobRecord> records) throws IOException {
    List<LiveJob> over = new ArrayList<>();
    Set<String> numbers = new HashSet<>();
    Set<String> cgroups = new HashSet<>();
    for (JobRecord record : records) {
      if (!record.requester().bootId().equals(services.bootId())) {
        ender.removeStored(record);
        continue;
      }
      LiveJob job = revive(record);
      numbers.add(Long.toString(job.number));
      JobRecord.Grant grant = record.grant();
      if (grant != null && grant.cgroup() != null) {
        cgroups.add(grant.cgroup().path());
      }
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
    List<String> unknown = new ArrayList<>();
    for (String cgroup : services.enforcer().slotCgroups()) {
      if (!cgroups.contains(cgroup)) {
        unknown.add(0, cgroup);
      }
    }
    noteStrays(removeEmpty(unknown));
    waitingRoom.refuseTheHopeless();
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

  private List<String> removeEmpty(List<String> cgroups) throws IOException {
    List<String> left = new ArrayList<>();
    for (String cgroup : cgroups) {
      if (!services.enforcer().removeIfEmpty(cgroup)) {
        left.add(cgroup);
      }
    }
    return left;
  }

  /** What a stray holds is not on the books, so nothing is granted until it has gone. */
  private void noteStrays(List<String> found) {
    boolean changed = !found.equals(strays);
    strays = found;
    if (found.isEmpty()) {
      waitingRoom.hold(Hold.NONE);
      return;
    }
    String reason =
        "the cgroup "
            + services.enforcer().root().orElse("")
            + "/"
            + found.get(found.size() - 1)
            + " has processes but no record; jobs start again once they have ended, or root has"
            + " written 1 to its cgroup.kill";
    if (changed) {
      LOG.warn(reason);
    }
    waitingRoom.hold(new Hold(reason));
    services
        .loop()
        .after(
            RECHECK_MILLIS,
            () ->
                services
                    .loop()
                    .offload(
                        () -> removeEmpty(found), this::noteStrays, error -> noteStrays(found)));
  }
}
