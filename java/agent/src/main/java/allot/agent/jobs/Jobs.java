package allot.agent.jobs;

import allot.agent.protocol.Message;
import allot.agent.server.Connection;
import allot.agent.state.JobRecord;
import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.job.EndCause;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.job.Origin;
import allot.core.quota.Elsewhere;
import allot.core.schedule.Agenda;
import allot.core.schedule.Calendar;
import allot.core.schedule.Drain;
import allot.core.schedule.RecentUse;
import allot.core.slot.Books;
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
 * The door to this package. A job goes from {@link Intake} to the {@link WaitingRoom} if it must,
 * and then through {@link Launcher}, {@link Watcher} and {@link Ender}.
 */
public final class Jobs {
  private static final Logger LOG = LoggerFactory.getLogger(Jobs.class);

  private final Ledger ledger;
  private final Ender ender;
  private final WaitingRoom waitingRoom;
  private final Origins origins;
  private final Intake intake;
  private final Adoption adoption;
  private final Listings listings;
  private final GroupCaps groupCaps;
  private final MemoryAudit memory;
  private final GpuWatch gpuWatch;
  private final DeviceGuard devices;

  public Jobs(Services services, Machine machine) {
    ledger = new Ledger(machine, services.records().lastEnded());
    groupCaps = new GroupCaps(services, ledger, this::schedule);
    memory = new MemoryAudit(services, ledger, this::schedule);
    ender = new Ender(services, ledger, groupCaps, memory, this::released);
    gpuWatch = new GpuWatch(services, ledger, ender);
    Launcher launcher =
        new Launcher(
            services,
            ledger,
            ender,
            new Watcher(services, ledger, ender, gpuWatch),
            groupCaps,
            memory);
    waitingRoom = new WaitingRoom(services, ledger, launcher, ender);
    devices = launcher.devices;
    origins = new Origins(services, ledger);
    intake = new Intake(services, ledger, origins, waitingRoom, launcher, ender);
    adoption = new Adoption(services, ledger, waitingRoom, launcher, ender);
    listings = new Listings(ledger);
  }

  private void released(LiveJob job) {
    waitingRoom.released(job);
  }

  private void schedule() {
    waitingRoom.schedule();
  }

  public void adopt(List<JobRecord> records) throws IOException {
    adoption.adopt(records);
    devices.follow();
    groupCaps.open();
    memory.open();
    waitingRoom.open();
  }

  public GpuWatch gpuWatch() {
    return gpuWatch;
  }

  public Books books() {
    return ledger.books();
  }

  public Agenda agenda() {
    return ledger.agenda();
  }

  /** Takes over users' recent use, before any job is adopted. */
  public void remember(RecentUse use, Runnable whenChanged) {
    ledger.change(agenda -> agenda.with(use));
    ledger.whenUseChanges(whenChanged);
  }

  /**
   * Goes on under this drain and these reservations.
   *
   * @param whenDrained hears of a drain that has ended by itself
   */
  public void follow(Calendar calendar, Consumer<Drain> whenDrained) {
    waitingRoom.follow(calendar, whenDrained);
  }

  public Optional<Drain> drain() {
    return agenda().calendar().drain();
  }

  public void guardWith(Gate gate) {
    ledger.guardWith(gate);
  }

  /** Counts the rest of a pool against the quotas, and reconsiders the queue. */
  public void seeElsewhere(Elsewhere pool) {
    Elsewhere before = books().tally().elsewhere();
    ledger.change(agenda -> agenda.beside(pool));
    schedule();
    if (!pool.caps().equals(before.caps())) {
      groupCaps.refresh();
      waitingRoom.reportUnrunnable().ifPresent(LOG::warn);
    }
  }

  /** Whether no job waits, runs or has yet to be heard of by its wrapper. */
  public boolean isEmpty() {
    return ledger.jobs().isEmpty();
  }

  /** Goes on under other attributes, and reconsiders the queue at once. */
  public void retune(Machine machine) {
    ledger.use(machine);
    devices.follow();
    schedule();
  }

  /** The same for a new configuration. Returns a warning if waiting jobs cannot run under it. */
  public Optional<String> reconfigure(Machine machine) {
    retune(machine);
    groupCaps.refresh();
    return waitingRoom.reportUnrunnable();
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
    LiveJob job = ledger.job(number);
    if (job == null || job.stage == LiveJob.Stage.ENDED) {
      throw new InputException("there is no job " + number + "; `allot queue` lists the jobs");
    }
    return job;
  }

  /** A wrapper has seen its job exit, and waits to hear why and for the slot to be free. */
  public void finish(Connection wrapper, long number, Message finish) {
    LiveJob job = ledger.job(number);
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
    job.exit = Reports.exitIn(finish);
    if (job.farewell != null) {
      // A repeated message must not leave the earlier connection open for ever.
      job.farewell.run();
    }
    job.farewell = () -> wrapper.answer(Reports.done(job, finish));
    if (job.stage == LiveJob.Stage.ENDED || job.stuck) {
      ender.sayFarewell(job);
    } else {
      ender.end(job);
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
    ender.stop(job, EndCause.CANCELLED, "job " + number + " was cancelled by " + asker.name());
  }

  public Shutdown shutdown() {
    return new Shutdown(ledger, waitingRoom, ender);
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

  public Census census() {
    return Census.of(ledger);
  }

  public List<String> stuckSlots() {
    return ledger.jobs().stream().filter(job -> job.stuck).map(job -> job.claim().slot()).toList();
  }

  public List<String> strays() {
    return adoption.strays();
  }
}
