package allot.agent.engine;

import allot.agent.loop.Errors;
import allot.agent.protocol.Client;
import allot.agent.protocol.Message;
import allot.agent.state.DiskFullException;
import allot.agent.state.JobRecord;
import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.core.htcondor.JobFacts;
import allot.core.job.EndCause;
import allot.core.job.ExitStatus;
import allot.core.job.JobAds;
import allot.core.job.Origin;
import allot.core.lifecycle.Event;
import allot.core.lifecycle.State;
import allot.core.lifecycle.StopReason;
import allot.core.machine.Host;
import allot.core.slot.Claim;
import allot.core.slot.JobEnvironment;
import allot.core.slot.SlotAds;
import allot.linux.enforce.Enclosure;
import allot.linux.enforce.EnclosureSpec;
import allot.linux.enforce.OomScore;
import allot.linux.process.Pidfd;
import allot.linux.scratch.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a job from its claim to its start: record, apply, read back, move, and only then go. */
final class Launcher {
  private static final Logger LOG = LoggerFactory.getLogger(Launcher.class);
  private static final int WEIGHT_PER_CPU = 100;

  /** Late enough to cost a launch, and the shortest jobs, nothing. */
  private static final long COPY_AFTER_MILLIS = 200;

  private final Engine engine;
  private final Services services;

  /** The jobs that a full disk holds up, each with the caller that has been told so. */
  private final Map<LiveJob, Optional<Client>> awaitingDisk = new WeakHashMap<>();

  Launcher(Engine engine) {
    this.engine = engine;
    this.services = engine.services;
  }

  void book(LiveJob job) {
    EnclosureSpec spec = specOf(job, job.claim());
    job.enclosure =
        job.record
            .htcondorCgroup()
            .map(directory -> services.enforcer().enclosureIn(directory, spec))
            .orElseGet(() -> services.enforcer().enclosure(spec));
    engine.registry.book(job);
    engine.hooks.forEach(hook -> hook.booked(job));
  }

  EnclosureSpec specOf(LiveJob job, Claim claim) {
    JobRecord.Grant grant = job.grant();
    long weight =
        Math.min(EnclosureSpec.MAX_WEIGHT, WEIGHT_PER_CPU * claim.share().amounts().cpus());
    return new EnclosureSpec(
        grant.cgroup() == null ? null : grant.cgroup().path(),
        claim.share().cpus(),
        claim.cpusShared() ? (int) weight : 0,
        claim.memoryLimitMib(),
        claim.share().amounts().memoryMib(),
        grant.maxProcesses(),
        JobAds.oomKillsWholeJob(claim.job().ad()),
        oomProtection(claim),
        engine.devices.deniedTo(job),
        claim.depth(),
        job.record.requester().process(),
        job.record.requester().supervisor(),
        JobEnvironment.JOB_AD + "=" + services.files().jobAd(job.number));
  }

  /** Inside another engine's job, protection would turn the OOM killer on that job's processes. */
  private int oomProtection(Claim claim) {
    Host host = engine.machine().host();
    return claim.job().origin() instanceof Origin.InsideEngine || host.memoryIsAnAllocation()
        ? 0
        : OomScore.covering(claim.share().amounts().memoryMib(), host.memoryMib());
  }

  private JobRecord.Grant grantFor(LiveJob job, Claim claim) {
    long grantedAt = services.clock().bootMillis();
    ClassAd jobAd = claim.job().ad();
    boolean wantsDisk =
        Evaluator.attribute("RequestDisk", jobAd, ClassAd.EMPTY, 0).number().orElse(0) > 0;
    return new JobRecord.Grant(
            claim,
            cgroupFor(job, claim),
            wantsDisk && !JobFacts.hasSandbox(jobAd)
                ? services.scratchSpace().newName().holder().toString()
                : null,
            maxProcesses(claim),
            grantedAt,
            OptionalLong.empty())
        .dueBy(job.enclosingDeadline());
  }

  long maxProcesses(Claim claim) {
    return Math.min(
        EnclosureSpec.MAX_PROCESSES, SlotAds.maxProcesses(engine.machine(), claim.atCeiling()));
  }

  private JobRecord.@Nullable Cgroup cgroupFor(LiveJob job, Claim claim) {
    if (job.parent != null) {
      JobRecord.Cgroup outer = job.parent.grant().cgroup();
      return outer == null
          ? job.parent
              .record
              .htcondorCgroup()
              .filter(directory -> services.enforcer().canDivide(directory, job.uid()))
              .map(directory -> new JobRecord.Cgroup(directory, claim.slot()))
              .orElse(null)
          : new JobRecord.Cgroup(outer.root(), outer.path() + "/" + claim.slot());
    }
    String root = services.enforcer().root().orElse(null);
    return root == null || claim.job().origin() instanceof Origin.InsideEngine
        ? null
        : new JobRecord.Cgroup(
            root, GroupPaths.of(claim.job(), engine.allocations()) + "/" + claim.slot());
  }

  void prepare(LiveJob job) {
    long began = System.nanoTime();
    State.Preparing state = (State.Preparing) job.state();
    if (!job.isGranted()) {
      Claim claim = Objects.requireNonNull(engine.allocations().claimOf(job.number));
      job.record = job.record.granted(grantFor(job, claim));
      book(job);
    }
    JobRecord record = job.record;
    Enclosure enclosure = job.enclosure();
    Pidfd process = job.firstProcess().orElseThrow();
    LaunchEnvironment environment = environmentOf(job);
    job.executor.perform(
        () -> {
          services.records().write(record);
          provide(record);
          environment.write(state.occupied());
          enclosure.enter(process);
        },
        () -> {
          engine.post(job, new Event.Prepared());
          if (job.state() instanceof State.Running && !state.adopted()) {
            reportStart(job, began);
          }
        },
        error -> failed(job, error));
  }

  /** Runs on a worker. */
  private void provide(JobRecord record) throws IOException {
    JobRecord.Grant grant = Objects.requireNonNull(record.grant());
    if (grant.maxProcesses() < 1) {
      throw new IOException("JOB_MAX_PROCESSES does not come to a positive number for this slot");
    }
    for (JobHook hook : engine.hooks) {
      hook.prepare(record);
    }
    if (grant.scratch() != null) {
      JobRecord.Requester owner = record.requester();
      long kib = Math.max(1, grant.claim().share().amounts().diskKib());
      Scratch scratch = new Scratch(Path.of(grant.scratch()));
      services.scratchSpace().create(scratch, owner.uid(), owner.gid(), kib);
    }
  }

  LaunchEnvironment environmentOf(LiveJob job) {
    boolean inheritsScratch = job.parent != null && job.parent.grant().scratch() != null;
    return new LaunchEnvironment(
        services, engine.machine(), job.grant().with(job.claim().atCeiling()), inheritsScratch);
  }

  private void failed(LiveJob job, Exception error) {
    // If its process has died, that is the cause, and the news of it ends the job.
    if (!(job.state() instanceof State.Preparing)
        || job.firstProcess().filter(process -> !process.isAlive()).isPresent()) {
      return;
    }
    String message = "job " + job.number + " was not started: " + Errors.describe(error);
    boolean retries = error instanceof DiskFullException && waitsForDisk(job, error);
    if (!retries) {
      LOG.warn(message, error instanceof IOException ? null : error);
    }
    engine.post(job, new Event.PrepareFailed(message, retries));
  }

  /**
   * Only a job that has waited keeps its slot and tries again: refusing it would pass the slot to
   * the next, and so empty the whole queue.
   */
  private boolean waitsForDisk(LiveJob job, Exception error) {
    Client client = job.client;
    if ((!awaitingDisk.containsKey(job) && client != null && !client.hasWaited() && !job.queued)
        || job.record.waitUntil().orElse(Long.MAX_VALUE) < services.clock().bootMillis()) {
      return false;
    }
    Optional<Client> told = awaitingDisk.put(job, Optional.ofNullable(client));
    if (client != null && !Optional.of(client).equals(told)) {
      client.takeWaitingPlace(job.record.job().ad());
      String news = "job " + job.number + " has its slot, but is waiting: " + error.getMessage();
      LOG.warn(news);
      client.send(new Message("waiting").add("job", job.number).add("notice", news));
    }
    return true;
  }

  void go(LiveJob job) {
    awaitingDisk.remove(job);
    if (job.client != null) {
      Message go = instructions(job).addAll("notice", job.notices);
      new JobNotices(engine).brief(job, go);
      job.notices.clear();
      job.answer(go);
    }
  }

  /** What a process in the job's slot must do before it executes a command. */
  Message instructions(LiveJob job) {
    Message go = environmentOf(job).go(engine.devices.isFiltered(job));
    engine.devices.brief(job, go);
    return go;
  }

  void refuse(LiveJob job) {
    StopReason stop = job.outcome().stop();
    boolean refusal = stop != null && stop.cause() == EndCause.NOT_STARTED;
    long status = stop != null && refusal ? stop.status().orElseThrow() : ExitStatus.REFUSED;
    job.answer(
        Message.refusal(
            (int) status, stop == null ? "job " + job.number + " has ended" : stop.message()));
  }

  void monitor(LiveJob job) {
    engine.hooks.forEach(hook -> hook.running(job));
    engine.suspender.followParent(job);
    engine.resizer.confirm(job);
    engine.setTimer(job, "copy", COPY_AFTER_MILLIS, () -> copyRecord(job));
  }

  private void copyRecord(LiveJob job) {
    JobRecord record = job.record;
    job.executor.run(
        "job " + job.number + " has no second record", () -> services.records().copy(record));
  }

  private void reportStart(LiveJob job, long grantedAtNanos) {
    double byThisAgent = (grantedAtNanos - job.knownAtNanos) / 1e9;
    // The ad has whole seconds only, but includes the wait under earlier agents.
    double queuedAt = (double) JobAds.queuedAt(job.record.job().ad());
    double waited = Math.max(byThisAgent, job.claim().startedAt() - queuedAt - 1);
    double launch = (System.nanoTime() - grantedAtNanos) / 1e9;
    engine.hooks.forEach(hook -> hook.started(waited, launch));
  }
}
