package allot.agent.api;

import allot.agent.batch.QueueCommands;
import allot.agent.batch.Revision;
import allot.agent.calendar.CalendarCommands;
import allot.agent.engine.Engine;
import allot.agent.engine.LiveJob;
import allot.agent.engine.RunningAds;
import allot.agent.loop.Errors;
import allot.agent.protocol.Client;
import allot.agent.protocol.Message;
import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.batch.Segment;
import allot.core.batch.Segment.Status;
import allot.core.batch.SubmitOptions;
import allot.core.job.EndCause;
import allot.core.job.ExitStatus;
import allot.core.job.JobAds;
import allot.core.job.JobSelector;
import allot.core.job.JobSelector.Range;
import allot.core.job.Privacy.Viewer;
import allot.core.lifecycle.Event;
import allot.core.submit.Request;
import allot.linux.user.Account;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Handles {@code hold}, {@code release}, {@code retry} and {@code cancel}, for one message. */
final class QueueRequests {
  private static final int MOST_LINES = 1000;

  private final Engine engine;
  private final QueueCommands queue;
  private final Client client;
  private final Account asker;
  private final Viewer viewer;
  private final Message message;
  private final JobSelector selector;
  private final Message answer = new Message("ok");

  /** The jobs that have been changed, or that the caller has been told about. */
  private final List<Range> changed = new ArrayList<>();

  private final List<Range> refused = new ArrayList<>();

  QueueRequests(QueueCommands queue, Client client, Account asker, Viewer viewer, Message message)
      throws InputException {
    this.engine = queue.engine();
    this.queue = queue;
    this.client = client;
    this.asker = asker;
    this.viewer = viewer;
    this.message = message;
    this.selector = JobSelector.read(message::all).changedBy(asker.name());
  }

  void hold() {
    apply("hold", queue.hold(), () -> finish("hold", "held"));
  }

  void release() {
    apply("release", queue.release(), () -> finish("release", "released"));
  }

  void retry(Request request) throws InputException {
    apply("retry", queue.retry(selector, revision(request)), () -> finish("retry", "queued again"));
  }

  /**
   * Changes the submitted jobs that wait, and then hands over their numbers and the answer so far.
   */
  void update(Request request, BiConsumer<List<Range>, Message> others) throws InputException {
    apply(
        "update",
        queue.update(revision(request)),
        () -> {
          report("updated");
          List<Range> handled = Stream.concat(changed.stream(), refused.stream()).toList();
          queue.whenStored(answer, stored -> others.accept(handled, stored));
        });
  }

  void cancel() throws InputException {
    String reason = CalendarCommands.reasonIn(message);
    String predicate = "was cancelled by " + asker.name() + (reason.isEmpty() ? "" : ": " + reason);
    apply(
        "cancel",
        queue.cancel(predicate),
        () -> {
          for (LiveJob job : List.copyOf(engine.registry().jobs())) {
            if (isChosen(job) && mayChange(job.uid(), job.record().job().ad(), job.number)) {
              stop(job, "job " + job.number + " " + predicate, !reason.isEmpty());
            }
          }
          finish("cancel", "cancelled");
        });
  }

  private boolean isChosen(LiveJob job) {
    if (job.state().hasEnded() || !selector.hasNumber(job.number) || queue.isPending(job.number)) {
      return false;
    }
    ClassAd ad =
        job.isGranted() ? RunningAds.ofJob(engine.machine(), job) : job.record().job().ad();
    return selector.matches(viewer.view(ad), engine.clock().now());
  }

  private void stop(LiveJob job, String why, boolean hasReason) {
    queue.allowNoFurtherAttempt(job.number);
    if (hasReason && job.outcome().stop() != null) {
      // It is being stopped already, and the first cause stands.
      engine.post(job, new Event.Noted(why, null));
    }
    engine.post(job, new Event.Stop(EndCause.CANCELLED, why));
    changed.add(new Range(job.number, job.number));
  }

  private Revision revision(Request request) throws InputException {
    answer.addAll("message", request.warnings());
    Optional<String> priority = message.text("priority");
    return new Revision(
        engine,
        request.ad(),
        priority.isEmpty()
            ? OptionalInt.empty()
            : OptionalInt.of(SubmitOptions.priority(priority.get())));
  }

  private void apply(String verb, QueueCommands.Action action, Runnable then) {
    boolean ended = verb.equals("retry");
    queue.choose(
        selector,
        viewer,
        ended,
        chosen -> {
          try {
            List<Segment> allowed =
                chosen.stream()
                    .filter(
                        jobs ->
                            (ended ? jobs.hasEnded() : jobs.isPending())
                                && mayChange(
                                    jobs.uid(), jobs.batch().submitter().name(), jobs.numbers()))
                    .toList();
            action.apply(allowed).forEach(jobs -> changed.add(jobs.numbers()));
            then.run();
          } catch (InputException e) {
            client.refuse(String.valueOf(e.getMessage()));
          }
        },
        error -> client.refuse(Errors.describe(error)));
  }

  private boolean mayChange(int uid, ClassAd job, long number) {
    return mayChange(uid, JobAds.owner(job), new Range(number, number));
  }

  private boolean mayChange(int uid, String owner, Range jobs) {
    if (uid == asker.uid() || viewer.administrator()) {
      return true;
    }
    refused.add(jobs);
    if (refused.size() <= MOST_LINES) {
      fail(
          "job %s belongs to %s; only its owner or an administrator may %s it"
              .formatted(jobs, owner, message.kind()));
    }
    return false;
  }

  private void finish(String verb, String done) {
    report(done);
    JobSelector handled =
        JobSelector.of(Stream.concat(changed.stream(), refused.stream()).toList());
    for (Range range : selector.isByNumber() ? selector.ranges() : List.<Range>of()) {
      if (handled.ranges().isEmpty() || !handled.hasNumberIn(range)) {
        fail(whyNot(verb, range));
      }
    }
    if (handled.ranges().isEmpty() && !selector.isByNumber()) {
      answer.add("message", "there is no such job to " + verb);
    }
    queue.whenStored(answer, client::answer);
  }

  /** Jobs that were named one by one are reported one by one. */
  private void report(String done) {
    Set<Range> named = new HashSet<>(selector.ranges());
    List<Range> lines = new ArrayList<>();
    for (Range range : JobSelector.of(changed).ranges()) {
      int end = lines.size() - 1;
      if (end >= 0 && lines.get(end).last() + 1 == range.first() && !named.contains(range)) {
        lines.set(end, new Range(lines.get(end).first(), range.last()));
      } else {
        lines.add(range);
      }
    }
    for (Range range : lines.subList(0, Math.min(MOST_LINES, lines.size()))) {
      answer.add(
          "line",
          (range.first() == range.last() ? "job %s is %s" : "jobs %s are %s")
              .formatted(range, done));
    }
    if (lines.size() > MOST_LINES) {
      answer.add("line", "and so are those of " + (lines.size() - MOST_LINES) + " more ranges");
    }
  }

  private String whyNot(String verb, Range range) {
    if (range.first() != range.last()) {
      return "there is no job in " + range + " to " + verb + "; `allot queue` lists the jobs";
    }
    Optional<Status> status = queue.queue().table().find(range.first()).map(Segment::status);
    if (verb.equals("cancel")
        || (status.isEmpty() && engine.registry().job(range.first()) == null)) {
      return verb.equals("retry")
          ? "the queue has no job " + range + "; it keeps those of `allot submit`, for a month"
          : Router.noSuchJob(range.first());
    }
    return "cannot %s job %s: %s"
        .formatted(
            verb,
            range,
            status.map(QueueRequests::describe).orElse("it is not a job of `allot submit`"));
  }

  private static String describe(Status status) {
    if (status instanceof Status.Running) {
      return "it is running";
    } else if (status instanceof Status.Ended) {
      return "it has ended";
    }
    return status instanceof Status.Held
        ? "it is held"
        : "it is waiting, and `allot queue` says for what";
  }

  private void fail(String why) {
    answer.add("message", why);
    if (answer.text("status").isEmpty()) {
      answer.add("status", ExitStatus.REFUSED);
    }
  }
}
