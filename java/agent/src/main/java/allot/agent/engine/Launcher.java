package allot.agent.engine;

import allot.agent.api.socket.Connection;
import allot.agent.protocol.ExitStatus;
import allot.agent.protocol.Message;
import allot.agent.state.JobRecord;
import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.core.job.JobAds;
import allot.core.job.Origin;
import allot.core.machine.Host;
import allot.core.slot.Claim;
import allot.core.slot.JobEnvironment;
import allot.core.slot.Machine;
import allot.core.slot.SlotAds;
import allot.linux.enforce.Enclosure;
import allot.linux.enforce.EnclosureSpec;
import allot.linux.enforce.Level;
import allot.linux.enforce.OomScore;
import allot.linux.process.Pidfd;
import allot.linux.process.Self;
import allot.linux.scratch.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a job from its claim to its start: record, apply, read back, move, and only then go. */
final class Launcher {
  private static final Logger LOG = LoggerFactory.getLogger(Launcher.class);
  private static final int WEIGHT_PER_CPU = 100;

  /** Long enough for a refused process to say why and exit by itself. */
  private static final long EXIT_MILLIS = 1000;

  private final Services services;
  private final JobRegistry registry;
  private final JobTerminator terminator;
  private final UsageMonitor watcher;
  private final Safekeeping safekeeping;
  private final GroupMemoryMonitor groupCaps;
  private final MemoryMonitor memory;
  final DeviceGuard devices;

  Launcher(
      Services services,
      JobRegistry registry,
      JobTerminator terminator,
      UsageMonitor watcher,
      GroupMemoryMonitor groupCaps,
      MemoryMonitor memory) {
    this.groupCaps = groupCaps;
    this.memory = memory;
    this.services = services;
    this.registry = registry;
    this.terminator = terminator;
    this.watcher = watcher;
    this.safekeeping = new Safekeeping(services);
    this.devices = new DeviceGuard(services, registry);
  }

  void launch(LiveJob job, Claim claim) {
    job.setAlarm(null);
    job.grantedAtNanos = System.nanoTime();
    job.record = job.record.granted(grantFor(job, claim));
    book(job);
    apply(job, false);
  }

  /** Takes over a job that an earlier agent granted, and may or may not have let start. */
  void adopt(LiveJob job) {
    book(job);
    job.unconfirmed = true;
    running(job);
  }

  /** A process asks again for a slot that it has been granted, so it never heard the answer. */
  void resume(LiveJob job) {
    if (job.stage == LiveJob.Stage.LAUNCHING) {
      return;
    }
    if (job.unconfirmed && job.children.isEmpty()) {
      job.unconfirmed = false;
      job.cancelTimers();
      apply(job, true);
    } else {
      send(job, briefingFor(job).go());
    }
  }

  private void book(LiveJob job) {
    registry.book(job);
    JobRecord.Grant grant = job.grant();
    Claim claim = grant.claim();
    long weight =
        Math.min(EnclosureSpec.MAX_WEIGHT, WEIGHT_PER_CPU * claim.share().amounts().cpus());
    job.enclosure =
        services
            .enforcer()
            .enclosure(
                new EnclosureSpec(
                    grant.cgroup() == null ? null : grant.cgroup().path(),
                    claim.share().cpus(),
                    claim.cpusShared() ? (int) weight : 0,
                    claim.share().amounts().memoryMib(),
                    grant.maxProcesses(),
                    JobAds.oomKillsWholeJob(claim.job().ad()),
                    oomProtection(claim),
                    devices.deniedTo(job),
                    claim.depth(),
                    job.record.requester().process(),
                    job.record.requester().supervisor(),
                    JobEnvironment.JOB_AD + "=" + services.files().jobAd(job.number)));
    memory.booked(job);
  }

  /** Inside another's allocation, a protected job would have that one's own processes killed. */
  private int oomProtection(Claim claim) {
    Host host = registry.machine().host();
    return claim.job().origin() instanceof Origin.InsideEngine || host.memoryIsAnAllocation()
        ? 0
        : OomScore.covering(claim.share().amounts().memoryMib(), host.memoryMib());
  }

  private JobRecord.Grant grantFor(LiveJob job, Claim claim) {
    Machine machine = registry.machine();
    long grantedAt = Self.bootMillis();
    OptionalLong deadline =
        job.parent == null ? OptionalLong.empty() : job.parent.grant().deadline();
    OptionalLong limit = JobAds.maxRuntimeSeconds(claim.job().ad());
    if (limit.isPresent()) {
      long own = grantedAt + limit.getAsLong() * 1000;
      deadline = OptionalLong.of(Math.min(own, deadline.orElse(own)));
    }
    ClassAd jobAd = claim.job().ad();
    boolean wantsDisk =
        Evaluator.attribute("RequestDisk", jobAd, ClassAd.EMPTY, 0).number().orElse(0) > 0;
    return new JobRecord.Grant(
        claim,
        cgroupFor(job, claim),
        wantsDisk ? services.scratchSpace().newName().holder().toString() : null,
        Math.min(EnclosureSpec.MAX_PROCESSES, SlotAds.maxProcesses(machine, claim)),
        grantedAt,
        deadline);
  }

  private JobRecord.@Nullable Cgroup cgroupFor(LiveJob job, Claim claim) {
    if (job.parent != null) {
      JobRecord.Cgroup outer = job.parent.grant().cgroup();
      return outer == null
          ? null
          : new JobRecord.Cgroup(outer.root(), outer.path() + "/" + claim.slot());
    }
    String root = services.enforcer().root().orElse(null);
    return root == null || claim.job().origin() instanceof Origin.InsideEngine
        ? null
        : new JobRecord.Cgroup(
            root,
            GroupMemoryMonitor.directoryOf(
                    claim.job(), registry.allocations().quotaUsage().quotas())
                + "/"
                + claim.slot());
  }

  private void apply(LiveJob job, boolean again) {
    job.stage = LiveJob.Stage.LAUNCHING;
    JobRecord record = job.record;
    Enclosure enclosure = job.enclosure();
    Pidfd process = Objects.requireNonNull(job.process).pidfd();
    LaunchEnvironment briefing = briefingFor(job);
    FutureTask<Message> briefed = new FutureTask<>(() -> brief(briefing, again));
    AtomicBoolean entered = new AtomicBoolean(again);
    job.executor.offload(
        () -> {
          services.records().write(record);
          furnish(record);
          // The move waits some milliseconds for the kernel, which is time enough for the files.
          services.loop().detach(briefed);
          try {
            enclosure.enter(process);
          } catch (IOException e) {
            await(briefed);
            throw e;
          }
          entered.set(true);
          return await(briefed);
        },
        go -> {
          if (job.stage == LiveJob.Stage.LAUNCHING) {
            send(job, go);
            if (!again) {
              JobMessages.tellStart(job, services.listener());
            }
            running(job);
          }
        },
        error -> failed(job, error, entered.get()));
  }

  private LaunchEnvironment briefingFor(LiveJob job) {
    boolean inheritsScratch = job.parent != null && job.parent.grant().scratch() != null;
    boolean hasCpusets = services.enforcer().capabilities().cpus() == Level.KERNEL;
    return new LaunchEnvironment(
        services.files(), registry.machine(), job.grant(), inheritsScratch, hasCpusets);
  }

  /** Runs on a worker. */
  private Message brief(LaunchEnvironment briefing, boolean again) throws IOException {
    if (again) {
      services.files().remove(briefing.grant().claim().job().number());
    }
    briefing.writeFiles();
    return briefing.go();
  }

  private static Message await(FutureTask<Message> briefed)
      throws IOException, InterruptedException {
    try {
      return briefed.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
    }
  }

  /** Runs on a worker. */
  private void furnish(JobRecord record) throws IOException {
    JobRecord.Grant grant = Objects.requireNonNull(record.grant());
    if (grant.maxProcesses() < 1) {
      throw new IOException("JOB_MAX_PROCESSES does not come to a positive number for this slot");
    }
    groupCaps.capAround(record);
    memory.protect();
    if (grant.scratch() != null) {
      services
          .scratchSpace()
          .furnish(
              new Scratch(Path.of(grant.scratch())),
              record.requester().uid(),
              record.requester().gid(),
              Math.max(1, grant.claim().share().amounts().diskKib()));
    }
  }

  private void failed(LiveJob job, Exception error, boolean mayBeInside) {
    if (job.stage != LiveJob.Stage.LAUNCHING
        || safekeeping.retries(job, error, () -> apply(job, mayBeInside))) {
      return;
    }
    String message = "job " + job.number + " was not started: " + JobMessages.cause(error);
    LOG.warn(message, error instanceof IOException ? null : error);
    if (mayBeInside) {
      // The slot is not free until it has been emptied.
      Connection client = job.takeClient();
      if (client != null) {
        client.refuse(message);
      }
      job.setAlarm(services.loop().after(EXIT_MILLIS, () -> terminator.end(job)));
    } else {
      terminator.withdraw(job, ExitStatus.REFUSED, message);
    }
  }

  private void running(LiveJob job) {
    job.stage = LiveJob.Stage.RUNNING;
    watcher.watch(job);
    safekeeping.copyRecordSoon(job);
  }

  private void send(LiveJob job, Message go) {
    Connection client = job.takeClient();
    if (client != null) {
      devices.brief(job, go.addAll("notice", job.notices));
      client.answer(go);
      job.notices.clear();
    }
  }
}
