package allot.agent.startup;

import allot.agent.api.Accounts;
import allot.agent.api.AdminCommands;
import allot.agent.api.PoolRequests;
import allot.agent.api.Queries;
import allot.agent.api.Router;
import allot.agent.api.socket.Server;
import allot.agent.batch.BatchService;
import allot.agent.batch.BatchStore;
import allot.agent.batch.QueueRecovery;
import allot.agent.batch.StoredQueue;
import allot.agent.calendar.CalendarCommands;
import allot.agent.config.AbsentCpus;
import allot.agent.config.EnforcementLevels;
import allot.agent.config.LiveConfig;
import allot.agent.config.Locations;
import allot.agent.devices.CardService;
import allot.agent.devices.FenceService;
import allot.agent.devices.OfflineService;
import allot.agent.engine.Corrections;
import allot.agent.engine.Engine;
import allot.agent.engine.Rehearsal;
import allot.agent.engine.Services;
import allot.agent.engine.TaskDirectories;
import allot.agent.health.Health;
import allot.agent.history.History;
import allot.agent.history.MemoryLearner;
import allot.agent.htcondor.StartdFeed;
import allot.agent.htcondor.SuspensionMonitor;
import allot.agent.loop.Clock;
import allot.agent.loop.EventLoop;
import allot.agent.metrics.Metrics;
import allot.agent.monitor.DeadlineWarnings;
import allot.agent.monitor.DiskMonitor;
import allot.agent.monitor.DrainMonitor;
import allot.agent.monitor.GpuMonitor;
import allot.agent.monitor.GroupMemoryMonitor;
import allot.agent.monitor.IdleGpuMonitor;
import allot.agent.monitor.LoginLimiter;
import allot.agent.monitor.LogoutGuard;
import allot.agent.monitor.MemoryGrowthMonitor;
import allot.agent.monitor.MemoryMonitor;
import allot.agent.monitor.PreemptionMonitor;
import allot.agent.monitor.RecentUseWriter;
import allot.agent.monitor.UsageMonitor;
import allot.agent.protocol.Renderer;
import allot.agent.recovery.Adoption;
import allot.agent.recovery.Audit;
import allot.agent.report.AgentReport;
import allot.agent.setup.SetupLoader;
import allot.agent.spawn.Spawner;
import allot.agent.state.ExitFiles;
import allot.agent.state.JobFiles;
import allot.agent.state.JobRecord;
import allot.agent.state.RecordStore;
import allot.agent.state.StateDirectory;
import allot.agent.state.StoredAccounts;
import allot.agent.state.StoredCalendar;
import allot.agent.state.StoredCards;
import allot.agent.state.StoredLingering;
import allot.agent.state.StoredOffline;
import allot.agent.state.StoredSettings;
import allot.agent.state.StoredUse;
import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.core.InputException;
import allot.core.machine.Host;
import allot.core.machine.Reporting;
import allot.core.machine.Settings;
import allot.core.machine.UserLimits;
import allot.core.topology.CpuSet;
import allot.linux.enforce.Enforcer;
import allot.linux.event.Poller;
import allot.linux.files.Directories;
import allot.linux.files.PersonalDirectories;
import allot.linux.gpu.Driver;
import allot.linux.host.HostProbe;
import allot.linux.process.Installation;
import allot.linux.process.Self;
import allot.linux.scratch.ScratchSpace;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts the agent together from its parts, runs it, and takes it apart again. */
public final class Agent {
  private static final Logger LOG = LoggerFactory.getLogger(Agent.class);

  /**
   * How an agent was started.
   *
   * @param facts its version and the like, for {@code doctor}
   */
  public record Options(
      Optional<Path> config, Locations locations, ClassAd facts, Renderer renderer) {}

  /** A running agent, as its {@link Lifetime} sees it. */
  record Running(
      EventLoop loop, Server server, Engine jobs, LiveConfig liveConfig, Locations locations) {}

  private final Options options;
  private final Map<String, String> environment = System.getenv();
  private final Deque<Closeable> opened = new ArrayDeque<>();
  private final Health health = new Health();
  private final Driver gpuDriver = new Driver();

  /** Until the jobs have been adopted, the records say whether the cgroup tree is still needed. */
  private BooleanSupplier noSlotIsHeld = () -> false;

  private Agent(Options options) {
    this.options = options;
  }

  /** Serves for as long as the lifetime says, and returns the exit status. */
  public static int run(Options options, Lifetime lifetime) throws IOException, InputException {
    Agent agent = new Agent(options);
    try {
      Running running = agent.start(lifetime);
      lifetime.begin(running);
      running.loop().run();
      if (options.locations().isPersonal() && running.jobs().isEmpty()) {
        PersonalDirectories.markIdle(options.locations().state());
      }
      return lifetime.exitStatus();
    } finally {
      agent.close();
    }
  }

  private Running start(Lifetime lifetime) throws IOException, InputException {
    Locations locations = options.locations();
    Path temporary = locations.temporary();
    if (temporary != null) {
      opened.push(() -> Directories.removeTree(temporary));
    }
    Self.raiseFileLimit();
    Installation.spawnWithoutHelper();
    Evaluator.useTimeZone(ZoneId.systemDefault());
    EventLoop loop =
        new EventLoop(Poller.open(), new Clock(System::currentTimeMillis, Self::bootMillis));

    // The configuration comes first, so that a bad one leaves nothing behind.
    Path state = locations.state();
    gpuDriver.recall(storedCards().read());
    Host host = AbsentCpus.addIfNeeded(HostProbe.detect(environment), this::sourceFor);
    LiveConfig.Source source = sourceFor(host);
    LiveConfig.Loaded loaded = source.loadStored();
    lifetime.catchSignals(loop);
    opened.push(StateDirectory.claim(state, Self.uid() == 0, locations.enclosing() != null));
    PersonalDirectories.markBusy(state);
    ScratchSpace scratchSpace = ScratchSpace.open(source.loader().execute(loaded.setup()));
    opened.push(new DirectoryLocks(loop, locations, scratchSpace.execute()));
    RecordStore store = new RecordStore(state);
    opened.push(store);
    List<JobRecord> records = store.readAll();
    ExitFiles exits = new ExitFiles(state, Self.uid() == 0);
    BatchStore batchStore = new BatchStore(state);
    opened.push(batchStore);
    StoredQueue queue = QueueRecovery.open(loop, batchStore, store, records, exits);
    Reporting reporting = loaded.setup().settings().reporting();
    History history = new History(state, store, reporting, host.hostname(), loop.clock().now());
    opened.push(history);
    health.faults().addSource(history::faults);
    Enforcer enforcer = openEnforcer(loaded.setup().settings(), host, records);
    EnforcementLevels levels = new EnforcementLevels(enforcer.capabilities(), scratchSpace);
    levels.require(loaded.setup().settings());
    if (!enforcer.usableCpus().equals(host.topology().cpus())) {
      host = host.with(host.topology().restrictTo(enforcer.usableCpus()));
      source = sourceFor(host);
      loaded = source.loadStored();
    }

    Installation.hold(state.resolve(StateDirectory.LOADED));
    Accounts accounts =
        new Accounts(loop, health, new StoredAccounts(state), loaded.setup().settings());
    JobFiles files = new JobFiles(locations.jobFiles());
    LiveConfig liveConfig = new LiveConfig(loop, source, loaded, host, levels, files);
    opened.push(liveConfig::stop);
    liveConfig.see(storedOffline().read());

    Services services =
        new Services(loop, enforcer, store, files, exits, scratchSpace, health, Self.bootId());
    Engine jobs = new Engine(services, liveConfig.machine());
    jobs.addHook(history);
    jobs.addHook(new MemoryLearner(jobs, history));

    Rehearsal.run(jobs.machine(), services);
    Audit audit = new Audit(jobs);
    AgentReport report =
        new AgentReport(
            options.facts(), locations, liveConfig, levels, enforcer.root(), jobs, audit, health);
    return serve(lifetime, report, accounts, history, queue, records);
  }

  /** Adopts the last agent's jobs, starts what watches over them, and then lets clients in. */
  private Running serve(
      Lifetime lifetime,
      AgentReport report,
      Accounts accounts,
      History history,
      StoredQueue queue,
      List<JobRecord> records)
      throws IOException, InputException {
    Locations locations = options.locations();

    LiveConfig liveConfig = report.liveConfig();
    Engine jobs = report.jobs();
    Metrics metrics = new Metrics(jobs, report::ad);
    opened.push(metrics);
    jobs.addHook(metrics);
    GpuMonitor gpus = addMonitors(jobs, report.audit());
    StartdFeed startds = new StartdFeed(jobs, () -> !report.audit().strays().isEmpty());
    jobs.addHook(startds);
    CalendarCommands calendar =
        new CalendarCommands(jobs, new StoredCalendar(locations.state()), gpuDriver::cards);
    OfflineService offline = new OfflineService(jobs, liveConfig, storedOffline());
    CardService cards = new CardService(jobs, storedCards(), liveConfig, gpus, offline);
    AdminCommands admin = new AdminCommands(liveConfig, calendar, offline);
    Optional<PoolRequests> pool = PoolRequests.open(jobs, admin, locations.state());
    SocketBinder socket = new SocketBinder(locations, lifetime);
    opened.push(socket);
    report.log();
    metrics.start(liveConfig.setup().settings().reporting().metrics());

    Spawner spawner =
        new Spawner(jobs.loop(), jobs.services().enforcer(), locations.socket(), accounts::refresh);
    opened.push(spawner);
    BatchService batches = BatchService.of(jobs, queue, spawner, locations.queueWarning());
    Adoption.adopt(jobs, records);
    pool.ifPresent(poolRequests -> opened.push(poolRequests.join()));
    noSlotIsHeld = () -> jobs.allocations().claims().isEmpty() && report.audit().strays().isEmpty();
    FenceService fencing = new FenceService(jobs.services(), locations);
    fencing.start(jobs.machine());
    LoginLimiter logins =
        new LoginLimiter(jobs.services(), locations, jobs.machine().settings().logins());
    Corrections corrections = new Corrections(jobs);
    liveConfig.start(
        corrections::retune,
        machine -> {
          history.configure(machine.settings().reporting());
          metrics.configure(machine.settings().reporting().metrics());
          accounts.configure(machine.settings());
          Optional<String> warning = corrections.reconfigure(machine);
          fencing.follow(machine);
          logins.follow(machine.settings().logins());
          return warning;
        });
    cards.start();
    Router router =
        new Router(
            jobs,
            accounts,
            new Queries(jobs, history, queue::table, report::ad),
            admin,
            batches,
            pool,
            startds,
            options.renderer());
    EventLoop loop = jobs.services().loop();
    Supplier<UserLimits> limits = () -> jobs.machine().settings().userLimits();
    Server server = new Server(loop, socket.listener(), router::receive, limits);
    server.listen();
    Running running = new Running(loop, server, jobs, liveConfig, locations);
    socket.watch(running);
    return running;
  }

  private GpuMonitor addMonitors(Engine jobs, Audit audit) throws IOException {
    Path state = options.locations().state();
    opened.push(new RecentUseWriter(jobs.services().loop(), new StoredUse(state), jobs));
    LogoutGuard logouts = new LogoutGuard(jobs, new StoredLingering(state));
    opened.push(logouts);
    GpuMonitor gpus = new GpuMonitor(jobs);
    DrainMonitor drains = new DrainMonitor(jobs);
    IdleGpuMonitor idleCards = new IdleGpuMonitor(jobs);
    List.of(
            audit,
            new GroupMemoryMonitor(jobs),
            new MemoryMonitor(jobs),
            new UsageMonitor(jobs),
            new MemoryGrowthMonitor(jobs),
            new DiskMonitor(jobs),
            drains,
            new SuspensionMonitor(jobs),
            new TaskDirectories(),
            new DeadlineWarnings(jobs, drains),
            idleCards,
            new PreemptionMonitor(jobs, idleCards),
            gpus,
            logouts)
        .forEach(jobs::addHook);
    return gpus;
  }

  private StoredOffline storedOffline() throws IOException {
    return new StoredOffline(options.locations().state(), Self.bootId());
  }

  private StoredCards storedCards() throws IOException {
    return new StoredCards(options.locations().state(), Self.bootId());
  }

  private LiveConfig.Source sourceFor(Host host) {
    Path state = options.locations().state();
    Path execute = options.locations().defaultExecute();
    return new LiveConfig.Source(
        new SetupLoader(options.config(), environment, host, state, execute, gpuDriver),
        new StoredSettings(state));
  }

  private Enforcer openEnforcer(Settings settings, Host host, List<JobRecord> records)
      throws IOException {
    String bootId = Self.bootId();
    Optional<String> previousRoot = Optional.empty();
    for (JobRecord record : records) {
      JobRecord.Grant grant = record.grant();
      if (grant != null
          && grant.cgroup() != null
          && record.htcondorCgroup().isEmpty()
          && record.requester().bootId().equals(bootId)) {
        previousRoot = Optional.of(grant.cgroup().root());
      }
    }
    Path state = options.locations().state();
    CpuSet cpus = host.topology().cpus();
    Enforcer enforcer =
        Enforcer.open(
            new Enforcer.Options(settings.cgroupRoot(), state, previousRoot, cpus, environment));
    noSlotIsHeld = previousRoot::isEmpty;
    opened.push(() -> enforcer.close(noSlotIsHeld.getAsBoolean()));
    return enforcer;
  }

  private void close() {
    while (!opened.isEmpty()) {
      try {
        opened.pop().close();
      } catch (IOException e) {
        LOG.warn("while leaving: {}", e.getMessage());
      }
    }
  }
}
