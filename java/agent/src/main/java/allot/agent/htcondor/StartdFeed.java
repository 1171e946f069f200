package allot.agent.htcondor;

import allot.agent.engine.Engine;
import allot.agent.engine.FinishedJob;
import allot.agent.engine.HtcondorIntake;
import allot.agent.engine.JobHook;
import allot.agent.engine.JobIntake;
import allot.agent.engine.LiveJob;
import allot.agent.loop.EventLoop;
import allot.agent.protocol.Client;
import allot.agent.protocol.Message;
import allot.classad.ClassAd;
import allot.classad.Value;
import allot.core.InputException;
import allot.core.htcondor.Ending;
import allot.core.htcondor.Headroom;
import allot.core.htcondor.JobFacts;
import allot.core.htcondor.StartdAttributes;
import allot.core.job.EndCause;
import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.schedule.SchedulerState;
import allot.linux.host.HtcondorStarter;
import allot.linux.process.Caller;
import allot.linux.process.ProcessStat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps each startd's cron job told of what allot would admit, and of the jobs to hold or evict.
 */
public final class StartdFeed implements JobHook, HtcondorIntake.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(StartdFeed.class);

  /** START and the calendar depend on the time, and a cron job takes long silence for a hang. */
  private static final long REFRESH_MILLIS = 5000;

  private static final long QUICKEST_MILLIS = 20;

  /** Answers take no more than one part in this many of a core. */
  private static final long IDLE_PARTS = 20;

  /**
   * The startd heeds every change at once, but sends all its slots to the collector only so often.
   */
  private static final long UPDATE_MILLIS = 2000;

  private static final long REFUSAL_MILLIS = 600_000;
  private static final long PAUSE_MILLIS = 300_000;
  private static final int MAX_REFUSALS = 100;
  private static final int MAX_ENDINGS = 100;
  private static final int MAX_FOLLOWERS_OF_A_USER = 16;

  /** The cron job then connects again, so little can pile up for one that does not read. */
  private static final int MESSAGES_ON_A_CONNECTION = 100;

  /** A cron job, under the pid of its startd. */
  private static final class Follower {
    final Client client;
    final int startd;
    final Origin origin;
    ClassAd room = ClassAd.EMPTY;
    List<String> told = List.of();
    long updatedAt;
    boolean owesUpdate;
    int messages;

    Follower(Client client, int startd, Origin origin) {
      this.client = client;
      this.startd = startd;
      this.origin = origin;
    }
  }

  private record RefusalKey(int startd, String likeJobs) {}

  private record Refusal(@Nullable Job job, long until) {}

  /** A wrapper that waits for its job to be held or evicted. */
  private record Notice(Client wrapper, HtcondorStarter starter, Ending ending) {}

  private final Engine engine;
  private final BooleanSupplier hasStrays;
  private final List<Follower> followers = new ArrayList<>();
  private final Map<RefusalKey, Refusal> refusals = new LinkedHashMap<>();
  private final Map<Integer, Notice> noticesByStarter = new LinkedHashMap<>();
  private final EventLoop.Timer soon;
  private final EventLoop.Timer regularly;
  private final EventLoop.Timer update;
  private boolean computing;
  private boolean stale;
  private long restUntil;

  public StartdFeed(Engine engine, BooleanSupplier hasStrays) {
    this.engine = engine;
    this.hasStrays = hasStrays;
    this.soon = engine.loop().timer(this::compute);
    this.regularly = engine.loop().timer(this::refresh);
    this.update = engine.loop().timer(this::tellAll);
  }

  /** Answers {@code startd}: once, or from now on. */
  public void ask(Client client, Message message) throws IOException, InputException {
    ProcessStat caller = ProcessStat.read(client.peer().pid());
    Origin origin = new JobIntake(engine).originOf(client);
    Follower follower =
        new Follower(client, caller == null || caller.parent() == 0 ? -1 : caller.parent(), origin);
    if (!message.isYes("follow")) {
      engine
          .loop()
          .offload(
              roomFor(follower)::get,
              room -> client.answer(new Message("ok").addAll("line", lines(room))),
              error -> client.refuse(error.toString()));
      return;
    }
    int uid = client.peer().uid();
    if (followers.stream().filter(each -> each.client.peer().uid() == uid).count()
        >= MAX_FOLLOWERS_OF_A_USER) {
      throw new InputException("this user has " + MAX_FOLLOWERS_OF_A_USER + " startds already");
    }
    followers.add(follower);
    client.whenLost(() -> followers.remove(follower));
    client.send(new Message("ok"));
    if (!regularly.isSet()) {
      regularly.set(REFRESH_MILLIS);
    }
    outdate();
  }

  /**
   * Answers {@code htcondor-ending}. The job is named by the caller's ancestry, so that nobody can
   * have another's job held.
   */
  public void announce(Client wrapper, Message message) throws IOException, InputException {
    Optional<HtcondorStarter> found;
    try (Caller caller = Caller.identify(wrapper.peer(), false)) {
      found = HtcondorStarter.above(caller);
    }
    HtcondorStarter starter =
        found
            .filter(its -> followers.stream().anyMatch(each -> each.startd == its.startdPid()))
            .orElseThrow(
                () -> new InputException("the caller's startd does not follow this agent"));
    String subcode = message.text("subcode").filter(text -> text.matches("\\d{1,9}")).orElse("0");
    Ending ending =
        new Ending(
            message.isYes("hold"), message.text("reason").orElse(""), Long.parseLong(subcode));
    Notice notice = new Notice(wrapper, starter, ending);
    Notice earlier = noticesByStarter.put(starter.id().pid(), notice);
    if (earlier != null) {
      earlier.wrapper().close();
    }
    wrapper.whenLost(
        () -> {
          noticesByStarter.remove(starter.id().pid(), notice);
          tellAll();
        });
    wrapper.send(new Message("ok"));
    tellAll();
  }

  @Override
  public void admitted(int startdPid, String likeJobs) {
    refusals.remove(new RefusalKey(startdPid, likeJobs));
    outdate();
  }

  @Override
  public void refused(int startdPid, String likeJobs, @Nullable Job job) {
    remember(new RefusalKey(startdPid, likeJobs), job, REFUSAL_MILLIS);
  }

  /** A launch that fails, as on a full disk, would fail for every job that HTCondor sent next. */
  @Override
  public void ended(FinishedJob job) {
    if (job.cause() == EndCause.NOT_STARTED && job.record().grant() != null) {
      int startd = JobFacts.pid(JobFacts.STARTD, job.record().job().ad());
      remember(new RefusalKey(startd, "true"), null, PAUSE_MILLIS);
    }
  }

  private void remember(RefusalKey key, @Nullable Job job, long millis) {
    if (followers.stream().anyMatch(each -> each.startd == key.startd())) {
      refusals.put(key, new Refusal(job, engine.clock().bootMillis() + millis));
      if (refusals.size() > MAX_REFUSALS) {
        refusals.remove(refusals.keySet().iterator().next());
      }
      outdate();
    }
  }

  @Override
  public void booked(LiveJob job) {
    outdate();
  }

  @Override
  public void released(LiveJob job) {
    outdate();
  }

  @Override
  public void scheduled() {
    outdate();
  }

  @Override
  public void reconfigured() {
    refusals.values().removeIf(refusal -> refusal.job() == null);
    outdate();
  }

  private void refresh() {
    if (!followers.isEmpty()) {
      regularly.set(REFRESH_MILLIS);
      List.copyOf(followers).forEach(follower -> send(follower, new Message("ok")));
      outdate();
    }
  }

  private void outdate() {
    stale = true;
    if (!followers.isEmpty() && !computing && !soon.isSet()) {
      soon.set(Math.max(0, restUntil - engine.clock().bootMillis()));
    }
  }

  private void compute() {
    long began = engine.clock().bootMillis();
    refusals.values().removeIf(refusal -> refusal.until() < began);
    Map<Follower, Supplier<ClassAd>> work = new LinkedHashMap<>();
    followers.forEach(follower -> work.put(follower, roomFor(follower)));
    Map<Follower, ClassAd> rooms = new LinkedHashMap<>();
    computing = true;
    stale = false;
    engine
        .loop()
        .perform(
            () -> work.forEach((follower, room) -> rooms.put(follower, room.get())),
            () -> {
              rooms.forEach((follower, room) -> follower.room = room);
              computed(began);
            },
            error -> {
              LOG.error("cannot work out what HTCondor may start", error);
              followers.forEach(
                  each -> each.room = StartdAttributes.withoutAgent(error.toString()));
              computed(began);
            });
  }

  private void computed(long began) {
    long now = engine.clock().bootMillis();
    computing = false;
    // Most of a long time is the wait for a busy machine's CPU, which resting would not shorten.
    restUntil = now + Math.min(UPDATE_MILLIS / 2, QUICKEST_MILLIS + IDLE_PARTS * (now - began));
    tellAll();
    if (stale) {
      outdate();
    }
  }

  /** Takes the state now, for a worker to judge. */
  private Supplier<ClassAd> roomFor(Follower follower) {
    SchedulerState state = engine.schedulerState();
    long now = engine.clock().now();
    long stuck = engine.registry().stuckSlots().size();
    Map<RefusalKey, Refusal> earlier = new LinkedHashMap<>(refusals);
    Optional<String> fault =
        Optional.of("a cgroup of no known job holds the machine; see allot doctor")
            .filter(any -> hasStrays.getAsBoolean());
    return () -> {
      Headroom headroom = new Headroom(state, follower.origin, now);
      List<String> refused = new ArrayList<>();
      earlier.forEach(
          (key, refusal) -> {
            if (key.startd() == follower.startd
                && (refusal.job() == null || !headroom.admits(refusal.job()))) {
              refused.add(key.likeJobs());
            }
          });
      return new StartdAttributes(state, follower.origin, follower.startd, now)
          .describe(fault, refused).toBuilder().put("AllotStuckSlots", stuck).build();
    };
  }

  private void tellAll() {
    List.copyOf(followers).forEach(this::tell);
  }

  private void tell(Follower follower) {
    if (follower.room.size() == 0) {
      return;
    }
    ClassAd.Builder endings = ClassAd.builder();
    noticesByStarter.values().stream()
        .filter(notice -> notice.starter().startdPid() == follower.startd)
        .limit(MAX_ENDINGS)
        .forEach(each -> endings.put("Pid" + each.starter().child(), Value.of(each.ending().ad())));
    List<String> lines =
        lines(follower.room.toBuilder().put("AllotEndings", Value.of(endings.build())).build());
    boolean changed = !lines.equals(follower.told);
    long early = follower.updatedAt + UPDATE_MILLIS - engine.clock().bootMillis();
    if (changed || (follower.owesUpdate && early <= 0)) {
      Message news = new Message("ok").addAll("line", lines);
      follower.told = lines;
      follower.owesUpdate = early > 0;
      if (early <= 0) {
        follower.updatedAt = engine.clock().bootMillis();
        news.add("update", "yes");
      }
      send(follower, news);
    }
    if (follower.owesUpdate && !update.isSet()) {
      update.set(early);
    }
  }

  private void send(Follower follower, Message message) {
    if (++follower.messages < MESSAGES_ON_A_CONNECTION) {
      follower.client.send(message);
    } else {
      followers.remove(follower);
      follower.client.answer(message);
    }
  }

  private static List<String> lines(ClassAd ad) {
    return ad.toLong().lines().toList();
  }
}
