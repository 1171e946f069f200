package allot.agent.engine;

import allot.agent.api.socket.Connection;
import allot.agent.loop.SerialExecutor;
import allot.agent.protocol.ExitStatus;
import allot.agent.protocol.Message;
import allot.agent.state.JobRecord;
import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.Place;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.job.Origin;
import allot.core.machine.Settings;
import allot.core.quota.Charges;
import allot.core.quota.Membership;
import allot.core.schedule.Decision;
import allot.core.slot.Machine;
import allot.core.submit.Durations;
import allot.core.submit.Request;
import allot.linux.process.Caller;
import allot.linux.process.Pidfd;
import allot.linux.process.Self;
import allot.linux.user.Account;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Turns a {@code request} into a job, or joins it to the job that it already made. */
final class JobIntake {
  private static final int MAX_TOKEN = 64;
  private static final int MAX_COMMAND = 4096;
  private static final String NO_WAIT = "none";

  /** A century, which keeps the arithmetic on moments far from overflowing. */
  private static final long LONGEST_WAIT_SECONDS = 100L * 365 * 86_400;

  private final Services services;
  private final JobRegistry registry;
  private final CallerLocator origins;
  private final JobQueue queue;
  private final Launcher launcher;
  private final JobTerminator terminator;

  JobIntake(
      Services services,
      JobRegistry registry,
      CallerLocator origins,
      JobQueue queue,
      Launcher launcher,
      JobTerminator terminator) {
    this.services = services;
    this.registry = registry;
    this.origins = origins;
    this.queue = queue;
    this.launcher = launcher;
    this.terminator = terminator;
  }

  void request(Connection client, Account account, Message message, ParsedRequest request)
      throws IOException, InputException {
    String token = message.text("token").orElse("");
    if (token.isEmpty() || token.length() > MAX_TOKEN) {
      throw new InputException("a request needs a token of 1 to " + MAX_TOKEN + " bytes");
    }
    Caller caller = Caller.identify(client.peer(), message.isYes("supervised"));
    boolean kept = false;
    try {
      LiveJob known = registry.jobOf(caller.process().id(), token);
      if (known != null) {
        // Its request was read by the agent that queued it, and may not make sense to this one.
        rejoin(known, client);
      } else {
        kept = admit(client, account, message, request.get(), caller, token);
      }
    } finally {
      if (!kept) {
        caller.close();
      }
    }
  }

  /** The job that a message describes, as it would be if this caller asked for it now. */
  Job describe(
      Message message, Request request, Account account, Caller caller, List<String> notices)
      throws IOException, InputException {
    Machine machine = registry.machine();
    notices.addAll(request.warnings());
    for (String forged : JobAds.forgedFacts(request.ad())) {
      notices.add("ignoring +" + forged + ": the agent sets that attribute itself");
    }
    long now = Services.now();
    long number = registry.nextNumber();
    JobAds.Caller facts =
        new JobAds.Caller(
            account.name(),
            machine.host().hostname(),
            caller.process().id().pid(),
            commandOf(message));
    Origin origin = origins.of(caller);
    Settings settings = machine.settings();
    ClassAd ad =
        JobAds.withLimits(
            JobAds.submitted(request.ad(), number, facts, now),
            // A sub-job ends with its parent, whatever limit that was given.
            origin instanceof Origin.InsideJob
                ? OptionalLong.empty()
                : settings.defaultMaxRuntimeSeconds(),
            settings.oomKillsWholeJob(),
            now);
    Job job = new Job(number, Charges.withFixedLimits(ad, now), origin);
    LiveJob parent = registry.parentOf(job);
    return job.withAd(
        parent == null
            ? Membership.enrol(job.ad(), settings.quotas(), account::isListedAs, now)
            : Membership.inherit(job.ad(), parent.record.job().ad(), now, notices));
  }

  /** Returns whether the job was taken, and with it the caller's descriptors. */
  private boolean admit(
      Connection client,
      Account account,
      Message message,
      Request request,
      Caller caller,
      String token)
      throws IOException, InputException {
    Optional<String> wait = message.text("wait");
    boolean noWait = wait.isPresent() && wait.get().equals(NO_WAIT);
    OptionalLong waitUntil = OptionalLong.empty();
    if (wait.isPresent() && !noWait) {
      long seconds = Durations.parseSeconds(wait.get(), Place.of("--wait"));
      long millis = Math.min(seconds, LONGEST_WAIT_SECONDS) * 1000;
      waitUntil = OptionalLong.of(Self.bootMillis() + millis - millisWaited(message));
    }
    List<String> notices = new ArrayList<>(0);
    Job job = describe(message, request, account, caller, notices);
    LiveJob parent = registry.parentOf(job);
    if (parent != null && parent.isEnding()) {
      throw new InputException("the enclosing " + parent.claim().slot() + " is ending");
    }
    expectStart(job);
    Decision decision = queue.decide(job);
    if (decision instanceof Decision.Refuse refusal) {
      throw new InputException("this job can never run here: " + refusal.reason());
    }
    if (decision instanceof Decision.Wait busy && noWait) {
      client.answer(Message.refusal(ExitStatus.NOT_NOW, "cannot start now: " + busy.reason()));
      return false;
    }
    Optional<String> full = whyNoRoom(client, decision);
    if (full.isPresent()) {
      client.putOff(message, full.get());
      return false;
    }
    if (job.origin() instanceof Origin.InsideEngine engine) {
      notices.add(
          "the job stays inside " + engine.description() + ", where its limits are only watched");
    }
    Pidfd supervisor = caller.supervisor();
    JobRecord.Requester requester =
        new JobRecord.Requester(
            services.bootId(),
            account.uid(),
            account.gid(),
            token,
            caller.process().id(),
            supervisor == null ? null : supervisor.id());
    LiveJob live =
        new LiveJob(
            new JobRecord(
                requester, job, OptionalLong.of(Self.bootMillis()), waitUntil, null, null),
            parent,
            new SerialExecutor(services.loop()));
    terminator.follow(live, caller.process(), supervisor);
    live.noWait = noWait;
    live.notices.addAll(notices);
    registry.add(live);
    attach(live, client);
    if (decision instanceof Decision.Start start) {
      queue.start(live, start.claim());
    } else {
      client.takeWaitingPlace(job.ad());
      queue.enqueue(live, decision.reason());
    }
    return true;
  }

  private Optional<String> whyNoRoom(Connection client, Decision decision) {
    if (!registry.hasRoomFor(client.peer().uid())) {
      return Optional.of(
          "the ads of this user's jobs fill one user's share of the agent's memory (its -Xmx)");
    }
    return decision instanceof Decision.Wait ? client.whyQueueIsFull() : Optional.empty();
  }

  /** The part of its --wait that a wrapper has spent being put off. */
  private static long millisWaited(Message message) {
    String text = message.text("waited_ms").orElse("");
    return text.isEmpty() || !text.matches("[0-9]{1,12}") ? 0 : Long.parseLong(text);
  }

  private void expectStart(Job job) {
    if (registry.schedulerState().backlog().isEmpty()
        && !(job.origin() instanceof Origin.InsideEngine)) {
      services.enforcer().expectMove(services.loop()::detach);
    }
  }

  private void rejoin(LiveJob job, Connection client) throws InputException {
    if (job.refusal != null) {
      client.answer(job.refusal);
      return;
    }
    JobRecord.Stop stop = job.record.stop();
    if (stop != null || job.isEnding()) {
      throw new InputException(stop == null ? "job " + job.number + " has ended" : stop.message());
    }
    Connection earlier = job.takeClient();
    if (earlier != null) {
      earlier.close();
    }
    attach(job, client);
    if (job.stage == LiveJob.Stage.WAITING) {
      client.takeWaitingPlace(job.record.job().ad());
      queue.tell(job, queue.reasonFor(job));
    } else {
      launcher.resume(job);
    }
  }

  private void attach(LiveJob job, Connection client) {
    job.client = client;
    client.whenLost(
        () -> {
          if (client.equals(job.client) && job.stage == LiveJob.Stage.WAITING) {
            terminator.end(job);
          }
        });
  }

  private static List<String> commandOf(Message message) {
    List<String> command = new ArrayList<>();
    int room = MAX_COMMAND;
    for (String argument : message.all("argument")) {
      if (room > 0) {
        command.add(argument.length() > room ? argument.substring(0, room) : argument);
        room -= argument.length() + 1;
      }
    }
    return command;
  }
}
