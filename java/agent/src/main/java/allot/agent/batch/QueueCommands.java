package allot.agent.batch;

import allot.agent.engine.Engine;
import allot.agent.protocol.Message;
import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.batch.Attempts;
import allot.core.batch.BatchTable;
import allot.core.batch.Segment;
import allot.core.batch.Segment.Status;
import allot.core.batch.Selection;
import allot.core.job.JobSelector;
import allot.core.job.JobSelector.Range;
import allot.core.job.Privacy.Viewer;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;

/**
 * {@code hold}, {@code release}, {@code retry}, and the queue's part of {@code update} and {@code
 * cancel}.
 */
public record QueueCommands(Engine engine, StoredQueue queue, BatchDispatcher dispatcher) {
  private static final int MOST_DIVISIONS = 20_000;

  /**
   * What a command does with the chosen jobs: those that have ended, or else those yet to start.
   */
  public interface Action {
    /** Returns those that it changed. */
    List<Segment> apply(List<Segment> chosen) throws InputException;
  }

  public Action hold() {
    return chosen -> change(chosen, jobs -> true, jobs -> jobs.in(new Status.Held()));
  }

  public Action release() {
    return chosen ->
        change(
            chosen,
            jobs -> jobs.status() instanceof Status.Held,
            jobs -> jobs.in(new Status.Waiting()));
  }

  /**
   * A job that succeeded runs again only if it is named alone, and a cancelled one is no failure.
   */
  public Action retry(JobSelector selector, Revision revision) {
    Set<Range> named = new HashSet<>(selector.ranges());
    Predicate<Segment> wanted =
        jobs ->
            jobs.hasFailed()
                ? !(selector.failed() && jobs.status().equals(Status.Ended.CANCELLED))
                : jobs.count() == 1 && named.contains(jobs.numbers());
    return chosen -> {
      List<Segment> again = chosen.stream().filter(wanted).toList();
      Map<Integer, Long> counts =
          again.stream()
              .collect(Collectors.groupingBy(Segment::uid, Collectors.summingLong(Segment::count)));
      long most = engine.machine().settings().userLimits().submittedJobs();
      for (Map.Entry<Integer, Long> user : counts.entrySet()) {
        queue.table().footprintOf(user.getKey()).requireRoomFor(user.getValue(), most);
      }
      return change(revision.of(again), jobs -> true, Attempts::retried);
    };
  }

  public Action update(Revision revision) {
    return chosen -> change(revision.of(chosen), jobs -> true, jobs -> jobs);
  }

  public Action cancel(String predicate) {
    return chosen -> {
      requireRoom(chosen);
      dispatcher.cancel(chosen, predicate);
      return chosen;
    };
  }

  /** What {@code update} has given a running job holds for its later attempts too. */
  public void carryOver(long number, ClassAd changes) {
    Optional<Segment> job = queue.table().find(number);
    try {
      if (job.isPresent()) {
        dispatcher.change(new Revision(engine, changes, OptionalInt.empty()).granted(job.get()));
      }
    } catch (InputException e) {
      LoggerFactory.getLogger(QueueCommands.class)
          .warn("only this attempt of job {} is updated: {}", number, e.getMessage());
    }
  }

  /** For a running job that is being cancelled. */
  public void allowNoFurtherAttempt(long number) {
    queue.table().find(number).ifPresent(job -> queue.put(Attempts.cancelled(job, 0)));
  }

  public boolean isPending(long number) {
    return queue.table().find(number).filter(Segment::isPending).isPresent();
  }

  private List<Segment> change(
      List<Segment> chosen, Predicate<Segment> wanted, UnaryOperator<Segment> change)
      throws InputException {
    List<Segment> changed = chosen.stream().filter(wanted).map(change).toList();
    requireRoom(changed);
    changed.forEach(dispatcher::change);
    return changed;
  }

  /** A change takes memory if it divides an array or makes a new request. */
  private void requireRoom(List<Segment> changed) throws InputException {
    BatchTable table = queue.table();
    if (changed.stream().filter(table::divides).count() > MOST_DIVISIONS) {
      throw new InputException(
          "nothing was changed, since that would divide arrays in over "
              + MOST_DIVISIONS
              + " places; name fewer jobs at a time");
    }
    if (!changed.stream()
        .filter(jobs -> table.divides(jobs) || !table.requests().containsKey(jobs.request()))
        .map(Segment::uid)
        .distinct()
        .allMatch(queue::hasRoomFor)) {
      throw new InputException(
          "nothing was changed, since their owner's submitted jobs fill one user's share of the agent's memory; cancel whole submissions, or wait for some to end");
    }
  }

  /** Finds submitted jobs on a worker, and gives them as they are once that is done. */
  public void choose(
      JobSelector selector,
      Viewer viewer,
      boolean endedToo,
      Consumer<List<Segment>> then,
      Consumer<Exception> failed) {
    BatchTable table = queue.table();
    long now = engine.clock().now();
    engine
        .loop()
        .offload(
            () -> Selection.of(endedToo ? table.all() : table.open(), selector, viewer, now),
            found ->
                then.accept(
                    found.stream()
                        .flatMap(jobs -> queue.table().within(jobs.numbers()).stream())
                        .toList()),
            failed);
  }

  /** Passes an answer on once the changes so far are on disk. */
  public void whenStored(Message answer, Consumer<Message> then) {
    queue.sync(
        failure -> {
          failure.ifPresent(
              why ->
                  answer.add(
                      "message",
                      "this holds, but is lost if the agent stops before it can be stored: "
                          + why));
          then.accept(answer);
        });
  }
}
