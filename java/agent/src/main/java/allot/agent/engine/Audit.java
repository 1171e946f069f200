package allot.agent.engine;

import allot.core.job.EndCause;
import allot.core.slot.Withheld;
import allot.core.topology.CpuSet;
import allot.linux.enforce.Enclosure;
import allot.linux.host.OfflineCpus;
import allot.linux.process.Pidfd;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compares the books with the kernel, at the start and then at every polling interval. */
final class Audit {
  private static final Logger LOG = LoggerFactory.getLogger(Audit.class);

  /**
   * What the kernel showed.
   *
   * @param foreign cgroups in the agent's tree that hold processes, and are no slot
   * @param escaped running jobs whose cgroup has gone, parents first
   */
  private record Survey(
      List<String> slotCgroups, List<String> foreign, CpuSet offline, List<LiveJob> escaped) {}

  private final Services services;
  private final JobRegistry registry;
  private final JobTerminator terminator;
  private final Runnable whenChanged;
  private final StrayCgroups strays;
  private final LostCpus lostCpus;
  private final ClockJumps clock;
  private List<String> faults = List.of();
  private List<String> notes = List.of();

  Audit(Services services, JobRegistry registry, JobTerminator terminator, Runnable whenChanged) {
    this.services = services;
    this.registry = registry;
    this.terminator = terminator;
    this.whenChanged = whenChanged;
    strays = new StrayCgroups(services, registry);
    lostCpus = new LostCpus(services, registry);
    clock = new ClockJumps(registry);
  }

  List<String> strays() {
    return strays.cgroups();
  }

  /** Runs before the loop does, so that nothing in doubt is granted meanwhile. */
  void begin() throws IOException {
    services.health().faults().addSource(() -> faults);
    services.health().faults().addSource(services.records()::faults);
    services.health().notes().addSource(() -> notes);
    // A job that has no cgroup yet may be about to ask for it again.
    settle(survey(Map.of()));
  }

  private void later() {
    services.loop().after(registry.machine().settings().pollingIntervalSeconds() * 1000, this::run);
  }

  private void run() {
    Map<LiveJob, Enclosure> running = new LinkedHashMap<>();
    registry.jobsIn(LiveJob.Stage.RUNNING).forEach(job -> running.put(job, job.enclosure()));
    services
        .loop()
        .offload(
            () -> survey(running),
            this::settle,
            error -> {
              LOG.warn("cannot compare the books with the kernel: {}", JobMessages.cause(error));
              later();
            });
  }

  /** Runs on a worker. */
  private Survey survey(Map<LiveJob, Enclosure> running) throws IOException {
    List<LiveJob> escaped = new ArrayList<>();
    for (Map.Entry<LiveJob, Enclosure> job : running.entrySet()) {
      if (job.getValue().hasVanished()) {
        escaped.add(job.getKey());
      }
    }
    return new Survey(
        services.enforcer().slotCgroups(),
        services.enforcer().foreignCgroups(),
        OfflineCpus.now(),
        escaped);
  }

  private void settle(Survey survey) {
    List<Withheld> found = new ArrayList<>(strays.review(survey.slotCgroups()));
    found.addAll(lostCpus.review(survey.offline(), sum(found)));
    faults = logNew(faults, found.stream().map(Withheld::reason).toList());
    notes = logNew(notes, survey.foreign().stream().map(Audit::foreign).toList());
    Withheld withheld = sum(found);
    if (clock.review() || !withheld.equals(registry.allocations().withheld())) {
      registry.withhold(withheld);
      whenChanged.run();
    }
    recapture(survey.escaped(), 0);
  }

  private static Withheld sum(List<Withheld> parts) {
    return parts.stream().reduce(Withheld.NOTHING, Withheld::and);
  }

  private static String foreign(String cgroup) {
    return "the cgroup " + cgroup + " is not allot's, and what its processes use is not booked";
  }

  private static List<String> logNew(List<String> before, List<String> now) {
    now.stream().filter(sentence -> !before.contains(sentence)).forEach(LOG::warn);
    return now;
  }

  /** One at a time, since a sub-slot needs its parent. The next audit follows the last. */
  private void recapture(List<LiveJob> jobs, int from) {
    for (int index = from; index < jobs.size(); index++) {
      LiveJob job = jobs.get(index);
      if (job.stage == LiveJob.Stage.RUNNING && job.process != null) {
        int next = index + 1;
        recapture(job, job.process.pidfd(), () -> recapture(jobs, next));
        return;
      }
    }
    later();
  }

  private void recapture(LiveJob job, Pidfd process, Runnable then) {
    Enclosure enclosure = job.enclosure();
    String lost = "the cgroup of job " + job.number + " had been removed";
    job.executor.offload(
        () -> enclosure.recapture(process),
        remade -> {
          if (remade) {
            String news = lost + "; it was made again, and the job put back under its limits";
            LOG.warn(news);
            job.remarks.add(news);
          }
          then.run();
        },
        error -> {
          terminator.kill(
              job,
              EndCause.STOPPED,
              lost + ", and the job was killed: " + JobMessages.cause(error));
          then.run();
        });
  }
}
