package allot.agent.recovery;

import allot.agent.engine.Corrections;
import allot.agent.engine.Engine;
import allot.agent.engine.JobHook;
import allot.agent.engine.LiveJob;
import allot.agent.engine.Services;
import allot.agent.loop.Errors;
import allot.agent.state.ExitFiles;
import allot.core.job.EndCause;
import allot.core.lifecycle.Event;
import allot.core.slot.Withheld;
import allot.core.topology.CpuSet;
import allot.linux.enforce.Enclosure;
import allot.linux.enforce.Enforcer;
import allot.linux.host.OfflineCpus;
import allot.linux.process.Pidfd;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compares the allocations with the kernel, at the start and then at every polling interval. */
public final class Audit implements JobHook {
  private static final Logger LOG = LoggerFactory.getLogger(Audit.class);

  /** Keeps the audit of very many jobs to a small part of one CPU. */
  private static final long MILLIS_PER_JOB = 20;

  /**
   * What the kernel showed.
   *
   * @param foreign cgroups in the agent's tree that hold processes, and are no slot
   * @param escaped running jobs whose cgroup has gone, parents first
   */
  private record Survey(
      List<String> slotCgroups, List<String> foreign, CpuSet offline, List<LiveJob> escaped) {}

  private final Services services;
  private final Engine engine;
  private final StrayCgroups strays;
  private List<String> faults = List.of();
  private List<String> notes = List.of();

  public Audit(Engine engine) {
    this.services = engine.services();
    this.engine = engine;
    strays = new StrayCgroups(engine);
  }

  public List<String> strays() {
    return strays.cgroups();
  }

  /** Runs before the loop does, so that nothing in doubt is granted meanwhile. */
  @Override
  public void open() throws IOException {
    services.health().faults().addSource(() -> faults);
    services.health().faults().addSource(services.records()::faults);
    services.health().notes().addSource(() -> notes);
    // A job that has no cgroup yet may be about to ask for it again.
    settle(survey(Map.of()));
  }

  private void later() {
    long interval = engine.machine().settings().pollingIntervalSeconds() * 1000;
    long crowded = engine.allocations().claims().size() * MILLIS_PER_JOB;
    engine.loop().after(Math.max(interval, crowded), this::run);
  }

  private void run() {
    Map<LiveJob, Enclosure> running = new LinkedHashMap<>();
    engine.registry().activeJobs().forEach(job -> running.put(job, job.enclosure()));
    engine.loop().offload(services.exits()::list, this::removeExitFiles, this::cannotClear);
    engine
        .loop()
        .offload(
            () -> survey(running),
            this::settle,
            error -> {
              LOG.warn(
                  "cannot compare the allocations with the kernel: {}", Errors.describe(error));
              later();
            });
  }

  private void removeExitFiles(List<Path> listed) {
    Set<Long> known =
        engine.registry().jobs().stream()
            .map(job -> job.number)
            .collect(Collectors.toCollection(engine.source()::unsettled));
    engine.loop().perform(() -> ExitFiles.removeAllBut(listed, known), () -> {}, this::cannotClear);
  }

  private void cannotClear(Exception error) {
    LOG.debug("cannot clear {}: {}", services.exits().directory(), Errors.describe(error));
  }

  /** Runs on a worker. */
  private Survey survey(Map<LiveJob, Enclosure> running) throws IOException {
    List<LiveJob> escaped = new ArrayList<>();
    for (Map.Entry<LiveJob, Enclosure> job : running.entrySet()) {
      if (job.getValue().hasVanished()) {
        escaped.add(job.getKey());
      }
    }
    Enforcer enforcer = services.enforcer();
    return new Survey(
        enforcer.slotCgroups(), enforcer.foreignCgroups(), OfflineCpus.now(), escaped);
  }

  private void settle(Survey survey) {
    List<Withheld> found = new ArrayList<>(strays.review(survey.slotCgroups()));
    found.addAll(new LostCpus(engine).review(survey.offline(), sum(found)));
    faults = logNew(faults, found.stream().map(Withheld::reason).toList());
    notes = logNew(notes, survey.foreign().stream().map(Audit::foreign).toList());
    new Corrections(engine).withhold("audit", sum(found));
    ClockJumps.review(engine);
    recapture(survey.escaped().iterator());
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
  private void recapture(Iterator<LiveJob> jobs) {
    while (jobs.hasNext()) {
      LiveJob job = jobs.next();
      if (job.state().isActive() && job.firstProcess().isPresent()) {
        recapture(job, job.firstProcess().get(), () -> recapture(jobs));
        return;
      }
    }
    later();
  }

  private void recapture(LiveJob job, Pidfd process, Runnable then) {
    Enclosure enclosure = job.enclosure();
    String lost = "the cgroup of job " + job.number + " had been removed";
    job.executor()
        .offload(
            () -> enclosure.recapture(process),
            remade -> {
              if (remade) {
                String news = lost + "; it was made again, and the job put back under its limits";
                LOG.warn(news);
                engine.post(job, new Event.Noted(news, null));
              }
              then.run();
            },
            error -> {
              String message = lost + ", and the job was killed: " + Errors.describe(error);
              engine.post(job, new Event.Kill(EndCause.STOPPED, message));
              then.run();
            });
  }
}
