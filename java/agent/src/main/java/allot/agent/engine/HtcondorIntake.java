package allot.agent.engine;

import allot.agent.loop.Errors;
import allot.agent.protocol.Client;
import allot.agent.protocol.Message;
import allot.agent.state.JobRecord;
import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.htcondor.JobFacts;
import allot.core.htcondor.StarterAds;
import allot.core.job.ExitStatus;
import allot.core.job.InteractiveJobs;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.job.Origin;
import allot.core.lifecycle.Attempt;
import allot.core.lifecycle.Event;
import allot.core.quota.Meter;
import allot.core.schedule.Decision;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import allot.core.submit.Request;
import allot.linux.host.HtcondorStarter;
import allot.linux.process.Caller;
import allot.linux.process.Pidfd;
import allot.linux.process.ProcessId;
import allot.linux.user.Account;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * Takes HTCondor's jobs in two steps. The starter's hook books a slot before HTCondor counts a
 * start, and the job then waits in it, for as long as the starter lives, until the wrapper comes.
 */
public record HtcondorIntake(Engine engine, Listener listener) {
  private static final int MAX_AD_CHARACTERS = 256 << 10;

  /** Hears of what changes the answers that a startd should get. */
  public interface Listener {
    void admitted(int startdPid, String likeJobs);

    /**
     * A job has been turned away.
     *
     * @param likeJobs an expression for the jobs that would be as well
     * @param job absent if the request was not even valid
     */
    void refused(int startdPid, String likeJobs, @Nullable Job job);
  }

  public void request(Client client, Account account, Message message)
      throws IOException, InputException {
    Optional<HtcondorStarter> starter;
    try (Caller caller = Caller.identify(client.peer(), false)) {
      starter = HtcondorStarter.above(caller);
    }
    LiveJob booked = starter.map(found -> jobOf(found, account)).orElse(null);
    boolean expected = booked != null && isExpected(booked, starter.get());
    boolean besideJob = message.isYes("beside_job");
    if (message.text("htcondor").orElse("").equals("hook")) {
      HtcondorStarter own =
          starter.orElseThrow(() -> new InputException("only condor_starter can use this hook"));
      if (booked == null) {
        admit(client, account, message, own);
      } else {
        client.answer(go(booked));
      }
    } else if (booked != null && (expected ? isPlaceholder(booked, besideJob) : besideJob)) {
      // It shares the job's slot, as a session of condor_ssh_to_job does.
      client.answer(go(booked));
    } else if (booked != null && expected) {
      start(client, message, booked, starter.get());
    } else {
      StarterAds ads = adsIn(message);
      JobIntake intake = new JobIntake(engine, factsOf(ads, starter, account, true));
      try {
        intake.request(client, account, message, () -> choose(client, account, message, ads));
      } catch (InputException e) {
        // Otherwise the caller is a process of a running job, whose ads could name anybody.
        if (booked == null && starter.isPresent()) {
          String likeJobs = ads.likeJobs(engine.machine().customResources());
          listener.refused(starter.get().startdPid(), likeJobs, null);
        }
        throw e;
      }
    }
  }

  /** An interactive job's own program only waits for the session, which is the real job. */
  private static boolean isPlaceholder(LiveJob job, boolean besideJob) {
    return !besideJob && InteractiveJobs.isInteractive(job.record.job().ad());
  }

  private static boolean isExpected(LiveJob job, HtcondorStarter starter) {
    return job.record.requester().process().equals(starter.id());
  }

  private @Nullable LiveJob jobOf(HtcondorStarter starter, Account account) {
    for (Claim claim : engine.allocations().claims()) {
      LiveJob job = engine.registry.job(claim.job().number());
      if (job != null
          && JobFacts.pid(JobFacts.STARTER, claim.job().ad()) == starter.id().pid()
          && JobFacts.isHtcondorJob(claim.job().ad())
          && job.uid() == account.uid()
          && !job.state().isEnding()) {
        return job;
      }
    }
    return null;
  }

  private static Message go(LiveJob job) {
    return new Message("go").add("job", job.number);
  }

  private static StarterAds adsIn(Message message) throws InputException {
    String slot = message.text("slot_ad").orElse("");
    String job = message.text("job_ad").orElse("");
    if (slot.length() + job.length() > MAX_AD_CHARACTERS) {
      throw new InputException("the ads of the job and its slot are over 256 KiB; shorten them");
    }
    return StarterAds.parse(slot, job);
  }

  private ClassAd factsOf(
      StarterAds ads, Optional<HtcondorStarter> starter, Account account, boolean started)
      throws IOException {
    ClassAd.Builder facts = ads.facts(engine.machine().customResources()).toBuilder();
    if (starter.isPresent()) {
      facts.put(JobFacts.STARTER, (long) starter.get().id().pid());
      facts.put(JobFacts.STARTD, (long) starter.get().startdPid());
      starter.get().sandbox(account.uid()).ifPresent(path -> facts.put(JobFacts.SANDBOX, path));
      if (started) {
        starter.get().jobCgroup().ifPresent(path -> facts.put(JobFacts.CGROUP, path));
      }
    }
    return facts.build();
  }

  /** HTCondor's ids if they can be had, and otherwise any that the job can be told of. */
  private Request choose(Client client, Account account, Message message, StarterAds ads)
      throws InputException {
    Request assigned = new Request(ads.request(engine.machine()), List.of());
    if (!ads.mayBeReassigned()) {
      return assigned;
    }
    Request any = new Request(ads.requestForAnyIds(engine.machine()), List.of());
    try {
      if (any.equals(assigned)) {
        return assigned;
      }
      Job job =
          new JobIntake(engine).imagine(client, account, message, assigned, new ArrayList<>());
      return engine.queue.decide(job) instanceof Decision.Start ? assigned : any;
    } catch (IOException gone) {
      return assigned;
    }
  }

  private void admit(Client client, Account account, Message message, HtcondorStarter starter)
      throws IOException, InputException {
    StarterAds ads = adsIn(message);
    String likeJobs = ads.likeJobs(engine.machine().customResources());
    Job job;
    try {
      JobIntake intake = new JobIntake(engine, factsOf(ads, Optional.of(starter), account, false));
      Request request = choose(client, account, message, ads);
      job = intake.imagine(client, account, message, request, new ArrayList<>());
    } catch (InputException e) {
      listener.refused(starter.startdPid(), likeJobs, null);
      throw e;
    }
    Decision decision = engine.queue.decide(job);
    if (decision instanceof Decision.Start start
        && engine.registry.hasRoomFor(client.peer().uid())) {
      book(client, account, starter, start.claim());
      listener.admitted(starter.startdPid(), likeJobs);
      return;
    }
    listener.refused(starter.startdPid(), likeJobs, job);
    if (decision instanceof Decision.Refuse) {
      throw new InputException("this job can never run here: " + decision.reason());
    }
    // Not in the queue: HTCondor shows the job as running for as long as its hook waits.
    client.putOff(message, "cannot start now: " + decision.reason());
  }

  /** Nothing is recorded, so after a restart of the agent the wrapper asks afresh. */
  private void book(Client client, Account account, HtcondorStarter starter, Claim claim)
      throws IOException {
    Pidfd process =
        Pidfd.open(starter.id()).orElseThrow(() -> new IOException("condor_starter has ended"));
    JobRecord.Requester requester =
        new JobRecord.Requester(
            engine.services.bootId(), account.uid(), account.gid(), "hook", starter.id(), null);
    OptionalLong now = OptionalLong.of(engine.clock().bootMillis());
    JobRecord record =
        new JobRecord(requester, claim.job(), now, OptionalLong.empty(), null, null, null);
    LiveJob job = engine.add(record, null, null);
    job.client = client;
    job.process = new ProcessWatch(process);
    try {
      job.process.start(engine.loop(), () -> abandon(job));
    } catch (IOException e) {
      abandon(job);
      return;
    }
    engine.registry.claim(claim);
    Allocations allocations = engine.allocations();
    SortedMap<Meter, Long> charges = allocations.chargesOf(job.number);
    SortedMap<Meter, Long> caps = allocations.quotaUsage().capsOn(charges.keySet());
    PoolQuotaCheck pool = engine.registry.poolCheck;
    if (pool == null || caps.isEmpty()) {
      job.answer(go(job));
    } else {
      pool.ask(job.number, charges, caps, yes -> engine.loop().post(() -> charged(job, yes)));
    }
  }

  private void charged(LiveJob job, boolean allowed) {
    if (!allowed) {
      String message = "cannot start now: its quota is in use on other machines";
      engine.post(job, new Event.Refuse(ExitStatus.NOT_NOW, message));
    } else if (job.state().isWaiting()) {
      job.answer(go(job));
    }
  }

  private void abandon(LiveJob job) {
    String message = "HTCondor ended job " + job.number + " without calling allot's wrapper";
    engine.post(job, new Event.Refuse(ExitStatus.REFUSED, message));
    engine.post(job, new Event.ProcessExited(true));
  }

  /** Hands the booked slot, and the job's number, to the process that will become the job. */
  private void start(Client client, Message message, LiveJob booked, HtcondorStarter starter)
      throws IOException, InputException {
    String token = JobIntake.tokenIn(message);
    Claim held = Objects.requireNonNull(engine.allocations().claimOf(booked.number));
    Caller caller = Caller.identify(client.peer(), message.isYes("supervised"));
    ProcessId process = caller.process().id();
    Claim claim;
    try {
      // The starter makes the job's cgroup only now.
      Origin origin =
          booked.parent == null ? new CallerLocator(engine).of(caller) : held.job().origin();
      ClassAd.Builder ad = held.job().ad().toBuilder().put("JobPid", (long) process.pid());
      JobAds.putCommand(ad, JobIntake.shortened(message.all("argument")));
      starter.jobCgroup().ifPresent(path -> ad.put(JobFacts.CGROUP, path));
      claim = held.of(new Job(booked.number, ad.build(), origin)).since(engine.clock().now());
    } catch (IOException e) {
      caller.close();
      throw e;
    }
    JobIntake intake = new JobIntake(engine);
    Pidfd wrapper = caller.supervisor();
    JobRecord.Requester before = booked.record.requester();
    JobRecord.Requester requester =
        new JobRecord.Requester(
            before.bootId(),
            before.uid(),
            before.gid(),
            token,
            process,
            wrapper == null ? null : wrapper.id());
    Objects.requireNonNull(booked.process).close();
    engine.registry.rekey(booked, requester);
    booked.attempt = Attempt.queued(wrapper != null);
    engine.registry.change(state -> state.corrected(state.allocations().amended(claim)));
    intake.attach(booked, client);
    try {
      engine.watch(booked, caller.process(), wrapper);
    } catch (IOException e) {
      engine.post(booked, new Event.Refuse(ExitStatus.REFUSED, Errors.describe(e)));
    }
    engine.post(booked, new Event.Granted(false));
  }
}
