package allot.agent.batch;

import allot.agent.engine.AttemptSource;
import allot.agent.engine.Engine;
import allot.agent.engine.FinishedJob;
import allot.agent.engine.JobHook;
import allot.agent.engine.LiveJob;
import allot.agent.engine.SubmittedAttempts;
import allot.agent.loop.EventLoop;
import allot.agent.spawn.Spawner;
import allot.agent.state.JobRecord;
import allot.classad.ClassAd;
import allot.core.batch.Attempts;
import allot.core.batch.Batch;
import allot.core.batch.BatchAds;
import allot.core.batch.BatchTable;
import allot.core.batch.Footprint;
import allot.core.batch.Segment;
import allot.core.batch.Segment.Status;
import allot.core.batch.Window;
import allot.core.job.EndCause;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.job.JobSelector.Range;
import allot.core.job.Origin;
import allot.core.lifecycle.Event;
import allot.core.lifecycle.Exit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.pcollections.TreePMap;

/** Shows the engine the submitted jobs that may start, and notes how each attempt goes. */
public final class BatchDispatcher implements AttemptSource, JobHook {
  private static final int MOST_DEPTH = 256;
  private static final int MOST_IN_HISTORY = 1000;

  /** The window is looked at this often while a date is ahead, since the clock may be set. */
  private static final long DATE_MILLIS = 30_000;

  private static final long BUSY_MILLIS = 100;
  private static final long FULL_MILLIS = 1000;
  private static final long ROOM_MILLIS = 10;
  private static final int LINES_PER_MILLI = 20;

  private final Engine engine;
  private final SubmittedAttempts attempts;
  private final StoredQueue queue;
  private final AttemptStarter starter;
  private final BatchAds ads = new BatchAds();
  private final EventLoop.Timer advance;
  private final EventLoop.Timer refill;
  private final Map<Long, Window.Entry> offered = new HashMap<>();
  private boolean opened;

  private Window window = Window.EMPTY;
  private long refillAt;

  /** Since the window was made: the jobs that have started or ended, and whether more changed. */
  private final List<Segment> steps = new ArrayList<>();

  private boolean stale;

  /** Attempts that have ended, and that the history hears of once the disk has. */
  private final List<Long> unpublished = new ArrayList<>();

  public BatchDispatcher(Engine engine, StoredQueue queue, Spawner spawner) {
    this.engine = engine;
    this.attempts = new SubmittedAttempts(engine);
    this.queue = queue;
    this.starter = new AttemptStarter(engine, queue, spawner);
    this.advance = engine.loop().timer(this::advance);
    this.refill = engine.loop().timer(this::refill);
    attempts.takeFrom(this, queue.lastNumber());
  }

  @Override
  public void open() {
    refill();
    opened = true;
    queue.whenChanged(this::refillSoon);
    for (Segment job : queue.table().running().values()) {
      LiveJob live = engine.registry().job(job.first());
      if (live != null && Attempts.isCancelled(job)) {
        engine.post(
            live, new Event.Stop(EndCause.CANCELLED, "job " + job.first() + " was cancelled"));
      }
    }
  }

  @Override
  public BatchTable table() {
    return queue.table();
  }

  private void refillSoon() {
    stale = true;
    advanceSoon();
  }

  private void advanceSoon() {
    if (!advance.isSet()) {
      advance.set(0);
    }
  }

  /** Notes that one job has started or ended, which as a rule moves only its own line. */
  private void step(Segment job) {
    queue.putStep(job);
    stale |= job.isPending();
    steps.add(job);
    advanceSoon();
  }

  private void advance() {
    for (int i = 0; i < steps.size() && !stale; i++) {
      BatchTable.Line line = window.lineMovedBy(steps.get(i));
      Window before = window;
      Optional<Window> after = before.after(steps.get(i), queue.table(), engine.clock().now());
      stale = after.isEmpty();
      window = after.orElse(before);
      if (!stale && !window.entriesOf(line).equals(before.entriesOf(line))) {
        show(before.entriesOf(line), window.entriesOf(line));
        if (window.entriesOf(line).isEmpty()) {
          // Lines that were left out may have room now. Finding them takes longer the more there
          // are.
          refillWithin(ROOM_MILLIS + queue.table().waiting().size() / LINES_PER_MILLI);
        }
      }
    }
    steps.clear();
    if (stale) {
      refill();
    }
    refillAtNextDate();
  }

  private void refill() {
    stale = false;
    refill.cancel();
    int depth = (int) Math.min(MOST_DEPTH, engine.machine().capacity().cpus() + 1);
    window = Window.of(queue.table(), depth, engine.clock().now());
    show(List.copyOf(offered.values()), window.entries());
    refillAtNextDate();
  }

  private void refillAtNextDate() {
    window
        .wakeAt()
        .ifPresent(
            date -> refillWithin(Math.min(DATE_MILLIS, date * 1000 - engine.clock().nowMillis())));
  }

  private void refillWithin(long millis) {
    long at = engine.clock().bootMillis() + millis;
    if (!refill.isSet() || at < refillAt) {
      refillAt = at;
      refill.set(millis);
    }
  }

  /** Withdraws the entries that have gone, and offers the new ones. */
  private void show(List<Window.Entry> before, List<Window.Entry> entries) {
    Map<Long, Window.Entry> wanted = new HashMap<>();
    entries.forEach(entry -> wanted.put(entry.job().first(), entry));
    for (Window.Entry entry : before) {
      if (!entry.equals(wanted.get(entry.job().first()))) {
        withdraw(entry.job().numbers());
      }
    }
    Set<String> lines = new HashSet<>();
    for (Window.Entry entry : entries) {
      boolean first = lines.add(entry.job().request());
      if (offered.containsKey(entry.job().first())) {
        continue;
      }
      if (!attempts.hasRoomFor(entry.job().uid())) {
        refillWithin(FULL_MILLIS);
      } else if (engine.registry().job(entry.job().first()) == null) {
        offer(entry, ads.of(entry.job()), first);
      } else {
        refillWithin(BUSY_MILLIS); // its last attempt's wrapper has yet to be answered
      }
    }
  }

  private void offer(Window.Entry entry, ClassAd.Builder ad, boolean firstOfItsLine) {
    Segment job = entry.job();
    Batch.Submitter submitter = job.batch().submitter();
    // A long array would otherwise be overdue to its last job, and go before everyone else.
    long since =
        firstOfItsLine && !opened ? Math.max(submitter.date(), job.date()) : engine.clock().now();
    ad.put("NumJobStarts", job.starts() + 1L)
        .put(JobAds.QUEUE_PLACE, entry.place())
        .put(JobAds.ELIGIBLE_DATE, since);
    offered.put(job.first(), entry);
    // Behind a job that asks for the same and must wait, a pass would start nothing.
    attempts.offer(new Job(job.first(), ad.build(), Origin.ANYWHERE), submitter, firstOfItsLine);
  }

  /** Changes jobs. None of them that is yet to start does so as it was. */
  void change(Segment jobs) {
    withdraw(jobs.numbers());
    queue.put(jobs);
  }

  private void withdraw(Range numbers) {
    List<Long> candidates =
        numbers.first() == numbers.last()
            ? List.of(numbers.first())
            : List.copyOf(offered.keySet());
    for (long number : candidates) {
      if (number >= numbers.first() && number <= numbers.last() && offered.remove(number) != null) {
        Optional.ofNullable(engine.registry().job(number)).ifPresent(attempts::withdraw);
      }
    }
  }

  @Override
  public void spawn(LiveJob job) {
    Segment waiting = Objects.requireNonNull(offered.remove(job.number)).job();
    Segment started =
        Attempts.started(waiting, job.record().requester().token(), engine.services().bootId());
    step(started);
    starter.start(job, started);
  }

  @Override
  public void ended(FinishedJob finished, Runnable publish) {
    JobRecord.Requester requester = finished.record().requester();
    Segment job = queue.table().find(finished.number()).orElse(null);
    Status.Running attempt = job != null && job.status() instanceof Status.Running run ? run : null;
    boolean waited = offered.remove(finished.number()) != null;
    if (job == null
        || !(waited || (attempt != null && attempt.token().equals(requester.token())))) {
      publish.run();
      return;
    }
    boolean rebooted = !requester.bootId().equals(engine.services().bootId());
    Exit exit = finished.outcome().exit();
    step(Attempts.ended(job, finished.cause(), exit, rebooted, engine.clock().now()));
    stale |= waited;
    starter.ended(requester, exit != null && finished.cause() == EndCause.EXITED);
    unpublished.add(finished.number());
    // Until the history has it, its record and its exit file tell the next agent how it ended.
    queue.afterNextCommit(
        () -> {
          unpublished.remove(Long.valueOf(finished.number()));
          publish.run();
        });
  }

  @Override
  public Set<Long> unsettled() {
    Set<Long> jobs = new HashSet<>(queue.table().running().keySet());
    jobs.addAll(unpublished);
    return jobs;
  }

  @Override
  public long outstanding() {
    BatchTable table = queue.table();
    boolean moving = !offered.isEmpty() || !table.running().isEmpty() || hasOffersDue();
    long pending = table.byUser().values().stream().mapToLong(Footprint::pendingJobs).sum();
    return moving ? pending - offered.size() : 0;
  }

  @Override
  public boolean hasOffersDue() {
    return advance.isSet() || refill.isSet();
  }

  @Override
  public boolean isIdle() {
    return outstanding() == 0 && unpublished.isEmpty() && queue.isStored();
  }

  @Override
  public long countWithThoseBehind(Collection<Long> jobs) {
    Set<BatchTable.Line> lines = new HashSet<>();
    long others = 0;
    for (long number : jobs) {
      Window.Entry entry = offered.get(number);
      if (entry == null) {
        others++;
      } else {
        lines.add(BatchTable.Line.of(entry.job()));
      }
    }
    BatchTable table = queue.table();
    return others
        + lines.stream()
            .flatMap(line -> table.waiting().getOrDefault(line, TreePMap.empty()).values().stream())
            .mapToLong(Segment::count)
            .sum();
  }

  @Override
  public List<Range> cancelAll(String why) {
    List<Segment> open = List.copyOf(queue.table().open().values());
    List<Segment> pending = open.stream().filter(Segment::isPending).toList();
    open.stream()
        .filter(job -> !job.isPending())
        .forEach(job -> queue.put(Attempts.cancelled(job, 0)));
    cancel(pending, "was ended: " + why);
    return BatchTable.rangesOf(pending);
  }

  /**
   * Ends jobs that are yet to start. The history gets the first of them, since a million lines
   * would push out every job that did run.
   */
  void cancel(List<Segment> pending, String predicate) {
    long now = engine.clock().now();
    pending.forEach(jobs -> change(Attempts.cancelled(jobs, now)));
    // Or a crash would let a job run that the history shows as cancelled.
    queue.whenStored(() -> publishCancelled(pending, predicate));
  }

  private void publishCancelled(List<Segment> pending, String predicate) {
    int left = MOST_IN_HISTORY;
    for (Segment jobs : pending) {
      for (long number = jobs.first(); number <= jobs.last() && left > 0; number++, left--) {
        Job job = new Job(number, ads.of(jobs.part(number, number)).build(), Origin.ANYWHERE);
        attempts.publishCancelled(job, jobs.batch().submitter(), "job " + number + " " + predicate);
      }
    }
  }
}
