package allot.agent.engine;

import allot.agent.api.socket.Connection;
import allot.agent.protocol.Message;
import allot.agent.state.JobRecord;
import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.job.EndCause;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.job.Origin;
import allot.core.quota.RemoteUsage;
import allot.core.schedule.Calendar;
import allot.core.schedule.Drain;
import allot.core.schedule.RecentUse;
import allot.core.schedule.SchedulerState;
import allot.core.slot.Allocations;
import allot.core.slot.Machine;
import allot.core.submit.Request;
import allot.linux.process.Caller;
import allot.linux.process.ProcessId;
import allot.linux.user.Account;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The door to this package. A job goes from {@link JobIntake} to the {@link JobQueue} if it must,
 * and then through {@link Launcher}, {@link UsageMonitor} and {@link JobTerminator}.
 */
public final class Engine {
  private static final Logger LOG = LoggerFactory.getLogger(Engine.class);

  private final JobRegistry registry;
  private final JobTerminator terminator;
  private final JobQueue queue;
  private final CallerLocator origins;
  private final JobIntake intake;
  private final Adoption adoption;
  private final Listings listings;
  private final GroupMemoryMonitor groupCaps;
  private final MemoryMonitor memory;
  private final GpuMonitor gpuMonitor;
  private final DeviceGuard devices;

  public Engine(Services services, Machine machine) {
    registry = new JobRegistry(machine, services.records().lastEnded());
    groupCaps = new GroupMemoryMonitor(services, registry, this::schedule);
    memory = new MemoryMonitor(services, registry, this::schedule);
    terminator = new JobTerminator(services, registry, groupCaps, memory, this::released);
    gpuMonitor = new GpuMonitor(services, registry, terminator);
    Launcher launcher =
        new Launcher(
            services,
            registry,
            terminator,
            new UsageMonitor(services, registry, terminator, gpuMonitor),
            groupCaps,
            memory);
    queue = new JobQueue(services, registry, launcher, terminator);
    devices = launcher.devices;
    origins = new CallerLocator(services, registry);
    intake = new JobIntake(services, registry, origins, queue, launcher, terminator);
    adoption = new Adoption(services, registry, queue, launcher, terminator);
    listings = new Listings(registry);
  }

  private void released(LiveJob job) {
    queue.released(job);
  }

  private void schedule() {
    queue.schedule();
  }

  public void adopt(List<JobRecord> records) throws IOException {
    adoption.adopt(records);
    devices.follow();
    groupCaps.open();
    memory.open();
    queue.open();
  }

  public GpuMonitor gpuMonitor() {
    return gpuMonitor;
  }

  public Allocations allocations() {
    return registry.allocations();
  }

  public SchedulerState schedulerState() {
    return registry.schedulerState();
  }

  /** Takes over users' recent use, before any job is adopted. */
  public void remember(RecentUse use, Runnable whenChanged) {
    registry.change(schedulerState -> schedulerState.with(use));
    registry.whenUseChanges(whenChanged);
  }

  /**
   * Goes on under this drain and these reservations.
   *
   * @param whenDrained hears of a drain that has ended by itself
   */
  public void follow(Calendar calendar, Consumer<Drain> whenDrained) {
    queue.follow(calendar, whenDrained);
  }

  public Optional<Drain> drain() {
    return schedulerState().calendar().drain();
  }

  public void guardWith(PoolQuotaCheck gate) {
    registry.guardWith(gate);
  }

  /** Counts the rest of a pool against the quotas, and reconsiders the queue. */
  public void seeElsewhere(RemoteUsage pool) {
    RemoteUsage before = allocations().quotaUsage().remoteUsage();
    registry.change(schedulerState -> schedulerState.beside(pool));
    schedule();
    if (!pool.caps().equals(before.caps())) {
      groupCaps.refresh();
      queue.reportUnrunnable().ifPresent(LOG::warn);
    }
  }

  /** Whether no job waits, runs or has yet to be heard of by its wrapper. */
  public boolean isEmpty() {
    return registry.jobs().isEmpty();
  }

  /** Goes on under other attributes, and reconsiders the queue at once. */
  public void retune(Machine machine) {
    registry.use(machine);
    devices.follow();
    schedule();
  }

  /** The same for a new configuration. Returns a warning if waiting jobs cannot run under it. */
  public Optional<String> reconfigure(Machine machine) {
    retune(machine);
    groupCaps.refresh();
    return queue.reportUnrunnable();
  }

  public void request(Connection client, Account account, Message message, ParsedRequest request)
      throws IOException, InputException {
    intake.request(client, account, message, request);
  }

  /** The job that a request would make. Nothing is queued or booked. */
  public Job imagine(
      Connection client, Account account, Message message, Request request, List<String> notices)
      throws IOException, InputException {
    try (Caller caller = Caller.identify(client.peer(), false)) {
      return intake.describe(message, request, account, caller, notices);
    }
  }

  public Job find(long number) throws InputException {
    return named(number).record.job();
  }

  private LiveJob named(long number) throws InputException {
    LiveJob job = registry.job(number);
    if (job == null || job.stage == LiveJob.Stage.ENDED) {
      throw new InputException("there is no job " + number + "; `allot queue` lists the jobs");
    }
    return job;
  }

  /** A wrapper has seen its job exit, and waits to hear why and for the slot to be free. */
  public void finish(Connection wrapper, long number, Message finish) {
    LiveJob job = registry.job(number);
    ProcessId supervisor = job == null ? null : job.record.requester().supervisor();
    if (job == null
        || job.record.grant() == null
        || supervisor == null
        || supervisor.pid() != wrapper.peer().pid()
        || job.record.requester().uid() != wrapper.peer().uid()
        || !job.record.requester().token().equals(finish.text("token").orElse(""))) {
      // An earlier agent may have cleared the job away before it could answer.
      wrapper.answer(new Message("done"));
      return;
    }
    job.exit = JobMessages.exitIn(finish);
    if (job.farewell != null) {
      // A repeated message must not leave the earlier connection open for ever.
      job.farewell.run();
    }
    job.farewell = () -> wrapper.answer(JobMessages.done(job, finish));
    if (job.stage == LiveJob.Stage.ENDED || job.stuck) {
      terminator.sayFarewell(job);
    } else {
      terminator.end(job);
    }
  }

  public void cancel(long number, Account asker, boolean administrator) throws InputException {
    LiveJob job = named(number);
    if (job.record.requester().uid() != asker.uid() && !administrator) {
      throw new InputException(
          "job "
              + number
              + " belongs to "
              + JobAds.owner(job.record.job().ad())
              + "; only its owner or an administrator may cancel it");
    }
    terminator.stop(job, EndCause.CANCELLED, "job " + number + " was cancelled by " + asker.name());
  }

  public Shutdown shutdown() {
    return new Shutdown(registry, queue, terminator);
  }

  public List<ClassAd> slotAds() {
    return listings.slots(Origin.ANYWHERE);
  }

  public List<ClassAd> slotAds(Connection asker) {
    Origin origin;
    try (Caller caller = Caller.identify(asker.peer(), false)) {
      origin = origins.of(caller);
    } catch (IOException e) {
      // The listing then only lacks the mark on the asker's own slot.
      origin = Origin.ANYWHERE;
    }
    return listings.slots(origin);
  }

  /** The result may be slow, and may be called on any thread. */
  public Supplier<List<ClassAd>> jobAds() {
    return listings.jobs();
  }

  public JobSnapshot snapshot() {
    return JobSnapshot.of(registry);
  }

  public List<String> stuckSlots() {
    return registry.jobs().stream()
        .filter(job -> job.stuck)
        .map(job -> job.claim().slot())
        .toList();
  }

  public List<String> strays() {
    return adoption.strays();
  }
}
