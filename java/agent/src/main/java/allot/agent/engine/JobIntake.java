package allot.agent.engine;

import allot.agent.protocol.Client;
import allot.agent.protocol.Message;
import allot.agent.state.JobRecord;
import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.Place;
import allot.core.htcondor.JobFacts;
import allot.core.job.ExitStatus;
import allot.core.job.InteractiveJobs;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.job.MemoryRange;
import allot.core.job.Origin;
import allot.core.job.WarningSignal;
import allot.core.lifecycle.Event;
import allot.core.machine.Settings;
import allot.core.quota.Charges;
import allot.core.quota.Membership;
import allot.core.schedule.Decision;
import allot.core.schedule.SubmitRequirements;
import allot.core.slot.Machine;
import allot.core.submit.Durations;
import allot.core.submit.Request;
import allot.linux.process.Caller;
import allot.linux.process.Pidfd;
import allot.linux.user.Account;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Turns a {@code request} into a job, or joins it to the job that it already made.
 *
 * @param known attributes that the agent has found out about the job, and no request can set
 */
public record JobIntake(Engine engine, ClassAd known) {
  private static final int MAX_TOKEN = 64;
  private static final int MAX_COMMAND = 4096;
  private static final String NO_WAIT = "none";

  /** A century, which keeps the arithmetic on moments far from overflowing. */
  private static final long LONGEST_WAIT_SECONDS = 100L * 365 * 86_400;

  public JobIntake(Engine engine) {
    this(engine, ClassAd.EMPTY);
  }

  public void request(Client client, Account account, Message message, ParsedRequest request)
      throws IOException, InputException {
    String token = tokenIn(message);
    Caller caller = Caller.identify(client.peer(), message.isYes("supervised"));
    boolean kept = false;
    try {
      LiveJob earlier = engine.registry.jobOf(caller.process().id(), token);
      if (earlier != null) {
        // Its request was read by the agent that queued it, and may not make sense to this one.
        attach(earlier, client);
        engine.post(earlier, new Event.CallerReturned());
      } else {
        kept = admit(client, account, message, request.get(), caller, token);
      }
    } catch (InputException e) {
      if (!message.isYes("was_runnable")) {
        throw e;
      }
      // Like a job in the queue, it waits for a slip in the configuration to be mended.
      client.putOff(message, "unless the configuration changes back, " + e.getMessage(), false);
    } finally {
      if (!kept) {
        caller.close();
      }
    }
  }

  public static String tokenIn(Message message) throws InputException {
    String token = message.text("token").orElse("");
    if (token.isEmpty() || token.length() > MAX_TOKEN) {
      throw new InputException("a request needs a token of 1 to " + MAX_TOKEN + " bytes");
    }
    return token;
  }

  /** The job that a submitted request makes, but for its number. Any thread may call it. */
  public Job describeSubmitted(
      Request request, Account account, List<String> command, List<String> notices)
      throws InputException {
    return describe(withoutHold(request), account, 0, 0, command, Origin.ANYWHERE, notices);
  }

  /** A submit description says {@code hold} by that attribute, which only the queue acts on. */
  private static Request withoutHold(Request request) {
    return new Request(request.ad().toBuilder().remove("JobStatus").build(), request.warnings());
  }

  /** The job that a request would make. Nothing is queued or booked. */
  public Job imagine(
      Client client, Account account, Message message, Request request, List<String> notices)
      throws IOException, InputException {
    try (Caller caller = Caller.identify(client.peer(), false)) {
      return describe(message, request, account, caller, notices);
    }
  }

  /** Where a client is, or anywhere if that cannot be told. */
  public Origin originOf(Client client) {
    try (Caller caller = Caller.identify(client.peer(), false)) {
      return new CallerLocator(engine).of(caller);
    } catch (IOException e) {
      return Origin.ANYWHERE;
    }
  }

  private Job describe(
      Message message, Request request, Account account, Caller caller, List<String> notices)
      throws IOException, InputException {
    int pid = caller.process().id().pid();
    Origin origin = new CallerLocator(engine).of(caller);
    if (request.ad().lookup("JobMaxRetries") != null) {
      notices.add("ignoring max_retries: only the queue of `allot submit` runs a job again");
    }
    if (request.ad().lookup("JobStatus") != null) {
      notices.add("ignoring hold, or +JobStatus: only the queue of `allot submit` holds a job");
    }
    return describe(
        withoutHold(request),
        account,
        engine.registry.nextNumber(),
        pid,
        message.all("argument"),
        origin,
        notices);
  }

  private Job describe(
      Request request,
      Account account,
      long number,
      int pid,
      List<String> command,
      Origin origin,
      List<String> notices)
      throws InputException {
    Machine machine = engine.machine();
    notices.addAll(request.warnings());
    for (String forged : JobAds.forgedFacts(request.ad())) {
      notices.add("ignoring +" + forged + ": the agent sets that attribute itself");
    }
    long now = engine.clock().now();
    JobAds.Caller facts =
        new JobAds.Caller(account.name(), machine.host().hostname(), pid, shortened(command));
    Settings settings = machine.settings();
    ClassAd submitted =
        InteractiveJobs.marked(JobAds.submitted(request.ad(), number, facts, now), facts.command());
    // A sub-job ends with its parent, whatever limit that was given.
    OptionalLong runtime =
        origin instanceof Origin.InsideJob
            ? OptionalLong.empty()
            : settings
                .shortJobs()
                .defaultMaxRuntime(submitted, settings.defaultMaxRuntimeSeconds());
    ClassAd ad = JobAds.withLimits(submitted, runtime, settings.oomKillsWholeJob(), now);
    ad = MemoryRange.settled(ad, settings.memoryFollowsUse(), now);
    ad = WarningSignal.fixedIn(ad, origin instanceof Origin.InsideJob);
    ad = known.size() == 0 ? ad : ad.toBuilder().putAll(known).build();
    Job job = new Job(number, Charges.withFixedLimits(ad, now), origin);
    LiveJob parent = engine.registry.parentOf(job);
    Job enrolled =
        job.withAd(
            parent == null
                ? Membership.enrol(job.ad(), settings.quotas(), account::isListedAs, now)
                : Membership.inherit(
                    JobFacts.inherit(job.ad(), parent.record.job().ad()),
                    parent.record.job().ad(),
                    now,
                    notices));
    notices.addAll(SubmitRequirements.check(enrolled, engine.allocations(), now));
    return enrolled;
  }

  /** Returns whether the job was taken, and with it the caller's descriptors. */
  private boolean admit(
      Client client, Account account, Message message, Request request, Caller caller, String token)
      throws IOException, InputException {
    Optional<String> wait = message.text("wait");
    boolean noWait = wait.isPresent() && wait.get().equals(NO_WAIT);
    OptionalLong waitUntil = OptionalLong.empty();
    if (wait.isPresent() && !noWait) {
      long seconds = Durations.parseSeconds(wait.get(), Place.of("--wait"));
      long millis = Math.min(seconds, LONGEST_WAIT_SECONDS) * 1000;
      waitUntil = OptionalLong.of(engine.clock().bootMillis() + millis - millisWaited(message));
    }
    List<String> notices = new ArrayList<>(0);
    Job job = describe(message, request, account, caller, notices);
    LiveJob parent = engine.registry.parentOf(job);
    if (parent != null && parent.state().isEnding()) {
      throw new InputException("the enclosing " + parent.claim().slot() + " is ending");
    }
    Decision decision = engine.queue.decide(job);
    if (decision instanceof Decision.Refuse refusal) {
      throw new InputException("this job can never run here: " + refusal.reason());
    }
    if (decision instanceof Decision.Wait busy && noWait) {
      client.answer(Message.refusal(ExitStatus.NOT_NOW, "cannot start now: " + busy.reason()));
      return false;
    }
    Optional<String> full = whyNoRoom(client, decision);
    if (full.isPresent()) {
      client.putOff(message, full.get(), true);
      return false;
    }
    if (job.origin() instanceof Origin.InsideEngine outer) {
      notices.add(
          "the job stays inside " + outer.description() + ", where its limits are only watched");
    }
    Pidfd supervisor = caller.supervisor();
    JobRecord.Requester requester =
        new JobRecord.Requester(
            engine.services.bootId(),
            account.uid(),
            account.gid(),
            token,
            caller.process().id(),
            supervisor == null ? null : supervisor.id());
    OptionalLong queuedAt = OptionalLong.of(engine.clock().bootMillis());
    JobRecord record = new JobRecord(requester, job, queuedAt, waitUntil, null, null, null);
    LiveJob live = engine.add(record, caller.process(), supervisor);
    live.noWait = noWait;
    live.notices.addAll(notices);
    attach(live, client);
    if (decision instanceof Decision.Start start) {
      engine.queue.grant(live, start.claim());
    } else {
      client.takeWaitingPlace(job.ad());
      engine.queue.enqueue(live, decision.reason());
    }
    return true;
  }

  private Optional<String> whyNoRoom(Client client, Decision decision) {
    if (!engine.registry.hasRoomFor(client.peer().uid())) {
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

  /** A request has come, and may start at once. */
  public void expectStart() {
    engine.services.enforcer().expectMove(engine.loop()::detach);
  }

  void attach(LiveJob job, Client client) {
    Client earlier = job.client;
    job.client = client;
    if (earlier != null) {
      earlier.close();
    }
    client.whenLost(
        () -> {
          if (client.equals(job.client)) {
            engine.post(job, new Event.CallerLost());
          }
        });
  }

  static List<String> shortened(List<String> arguments) {
    List<String> command = new ArrayList<>();
    int room = MAX_COMMAND;
    for (String argument : arguments) {
      if (room > 0) {
        command.add(argument.length() > room ? argument.substring(0, room) : argument);
        room -= argument.length() + 1;
      }
    }
    return command;
  }
}
