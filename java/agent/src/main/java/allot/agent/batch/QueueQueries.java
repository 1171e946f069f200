package allot.agent.batch;

import allot.agent.engine.Engine;
import allot.agent.engine.JobIntake;
import allot.agent.engine.LiveJob;
import allot.agent.loop.Errors;
import allot.agent.protocol.Client;
import allot.agent.protocol.Message;
import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.batch.BatchAds;
import allot.core.batch.BatchTable;
import allot.core.batch.Dependencies;
import allot.core.batch.JobCommand;
import allot.core.batch.Segment;
import allot.core.batch.Segment.Status;
import allot.core.batch.Selection;
import allot.core.job.JobSelector;
import allot.core.job.JobSelector.Range;
import allot.core.job.Origin;
import allot.core.job.Privacy.Viewer;
import allot.core.lifecycle.State;
import allot.linux.files.FileNames;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** Answers what {@code wait} and {@code logs} ask. */
public record QueueQueries(Engine engine, StoredQueue queue) {
  private static final int MOST_RANGES = 10;

  /** How far the chosen jobs have got. An end is told only once the disk has it. */
  public void progress(Client client, Viewer viewer, JobSelector selector) {
    BatchTable table = queue.table();
    long now = engine.clock().now();
    // A job that waits for all of its user's jobs must not wait for itself.
    long asker =
        selector.ranges().isEmpty()
                && new JobIntake(engine).originOf(client) instanceof Origin.InsideJob inside
            ? inside.number()
            : 0;
    Message answer = new Message("progress");
    for (LiveJob live : engine.registry().jobs()) {
      if (live.number != asker
          && selector.hasNumber(live.number)
          && table.find(live.number).isEmpty()
          && selector.matchesApartFromNumber(viewer.view(live.record().job().ad()), now)) {
        answer.add(live.state().isWaiting() ? "other_waiting" : "other_running", live.number);
      }
    }
    Runnable count =
        () ->
            engine
                .loop()
                .offload(
                    () ->
                        count(
                            table.without(new Range(asker, asker)), selector, viewer, now, answer),
                    client::answer,
                    error -> client.refuse(Errors.describe(error)));
    queue.sync(failure -> count.run());
  }

  private static Message count(
      BatchTable table, JobSelector selector, Viewer viewer, long now, Message answer)
      throws InputException {
    List<Segment> chosen = Selection.of(table.all(), selector, viewer, now);
    Map<Long, Dependencies.Failure> failures =
        table.failed().isEmpty() ? Map.of() : Dependencies.failures(table);
    Map<String, List<Segment>> groups = new LinkedHashMap<>();
    for (Segment jobs : chosen) {
      groups.computeIfAbsent(groupOf(jobs, failures), group -> new ArrayList<>()).add(jobs);
    }
    groups.forEach(
        (group, segments) -> {
          List<Range> ranges = BatchTable.rangesOf(segments);
          String some = BatchTable.format(ranges.stream().limit(MOST_RANGES).toList());
          answer
              .add("state", group)
              .add("count", segments.stream().mapToLong(Segment::count).sum())
              .add("jobs", some + (ranges.size() > MOST_RANGES ? " ..." : ""));
        });
    for (Range range : selector.ranges()) {
      long from = range.first();
      for (Range known : BatchTable.rangesOf(table.within(range))) {
        if (from < known.first()) {
          answer.add("unknown", new Range(from, known.first() - 1).toString());
        }
        from = known.last() + 1;
      }
      if (from <= range.last()) {
        answer.add("unknown", new Range(from, range.last()).toString());
      }
    }
    return answer;
  }

  private static String groupOf(Segment jobs, Map<Long, Dependencies.Failure> failures) {
    if (jobs.status() instanceof Status.Ended end) {
      return end.phrase();
    } else if (!jobs.isPending()) {
      return "running";
    } else if (failures.containsKey(jobs.batch().id())) {
      return "held by a failed dependency";
    }
    return jobs.status() instanceof Status.Held ? "held" : "waiting";
  }

  /** Names a job's files. The agent never opens them. */
  public void logs(Client client, Viewer viewer, long number) throws InputException {
    Segment job =
        queue
            .table()
            .find(number)
            .orElseThrow(
                () ->
                    new InputException(
                        "the queue has no job "
                            + number
                            + "; only `allot submit` keeps logs, and for a month"));
    ClassAd ad = new BatchAds().of(job).build();
    if (!viewer.maySeeAllOf(ad)) {
      throw new InputException(
          "job %s belongs to %s; only its owner or an administrator may read its logs"
              .formatted(number, job.batch().submitter().name()));
    }
    String host = engine.machine().host().hostname();
    LiveJob live = engine.registry().job(number);
    // Until the job has emptied its file, that may hold what an earlier job wrote.
    boolean launching =
        job.status() instanceof Status.Running
            && (live == null
                || live.state().isWaiting()
                || live.state() instanceof State.Preparing);
    queue.use(
        store -> store.launchesFrom(job).require(number).command(),
        stored -> {
          JobCommand command =
              stored.expand(
                  JobCommand.patterns(job, ad, host), OptionalLong.empty(), Optional.empty());
          Message answer =
              new Message("logs").add("directory", FileNames.encode(command.directory()));
          command.files().forEach((stream, name) -> answer.add(stream, FileNames.encode(name)));
          client.answer(
              answer
                  .add("starts", job.starts() - (launching ? 1 : 0))
                  .add("ended", job.hasEnded() ? "yes" : "no"));
        },
        error -> client.refuse(Errors.describe(error)));
  }
}
