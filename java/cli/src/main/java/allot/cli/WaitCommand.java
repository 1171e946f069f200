package allot.cli;

import allot.agent.protocol.Message;
import allot.cli.client.Query;
import allot.cli.view.AdView;
import allot.cli.view.Progress;
import allot.core.InputException;
import allot.core.Text;
import allot.core.batch.Segment;
import allot.core.job.EndCause;
import allot.core.job.ExitStatus;
import allot.core.job.JobSelector;
import allot.core.job.JobSelector.Range;
import allot.core.lifecycle.Exit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    description = {
      "Waits until jobs have ended, and says how they did.",
      "It exits with 0 if every one succeeded, and with 1 otherwise. It does not wait for a job that"
          + " is held because one before it failed."
    })
final class WaitCommand extends BaseCommand {
  private static final long FIRST_PAUSE_MILLIS = 20;
  private static final long LONGEST_PAUSE_MILLIS = 1000;
  private static final String CLEAR_LINE = "\r\033[K";

  @Mixin private JobOptions jobs = new JobOptions();

  @Override
  int call() throws IOException, InputException, InterruptedException {
    Message question = jobs.message("progress");
    boolean terminal = session.errorsGoToTerminal();
    // The state is the time waited, and then the jobs seen that the queue will not remember.
    List<Long> state =
        Stream.of(session.state().orElse("0").split(",", -1)).map(Long::valueOf).toList();
    Set<Long> notSubmitted = new HashSet<>(state.subList(1, state.size()));
    for (long waited = state.get(0); ; ) {
      Message answer = session.askPatiently(question, this::say);
      for (String key : List.of("other_running", "other_waiting")) {
        answer.all(key).forEach(number -> notSubmitted.add(Long.valueOf(number)));
      }
      Progress progress = new Progress(answer);
      if (terminal) {
        err().append(CLEAR_LINE).append(progress.isOver() ? "" : progress.line()).flush();
      }
      // A mistyped number is refused now, and not when the other jobs have ended.
      if (waited == 0 || progress.isOver()) {
        boolean over = progress.isOver();
        List<String> sought = new ArrayList<>(answer.all("unknown"));
        if (over) {
          notSubmitted.forEach(number -> sought.add(number.toString()));
        }
        JobSelector selector = jobs.selector();
        boolean unknownName =
            progress.isEmpty()
                && selector.name().isPresent()
                && selector.ranges().isEmpty()
                && !selector.failed();
        NavigableSet<Long> others = new TreeSet<>(notSubmitted);
        if (!sought.isEmpty() || unknownName) {
          others.addAll(addFromHistory(sought, progress));
        }
        if (waited == 0) {
          requireKnown(Set.copyOf(answer.all("unknown")), others, progress);
        }
        if (over) {
          print(progress.summary());
          return progress.allSucceeded() ? 0 : ExitStatus.NEGATIVE;
        }
      }
      // So the answer is late by only a small part of the wait.
      long pause = Math.min(LONGEST_PAUSE_MILLIS, FIRST_PAUSE_MILLIS + waited / 50);
      waited += pause;
      Stream<Long> next = Stream.concat(Stream.of(waited), notSubmitted.stream());
      session.pause(pause, next.map(String::valueOf).collect(Collectors.joining(",")));
    }
  }

  /** The jobs that the queue does not have: those of {@code allot run}, and very old ones. */
  private Set<Long> addFromHistory(List<String> numbers, Progress progress)
      throws IOException, InputException, InterruptedException {
    Set<Long> found = new HashSet<>();
    Optional<String> before = Optional.empty();
    do {
      Message query = Message.fromClient("history");
      jobs.selector()
          .writeTo(
              (key, value) -> {
                if (!key.equals("job")) {
                  query.add(key, value);
                }
              });
      query.addAll("job", numbers);
      before.ifPresent(place -> query.add("before", place));
      Message page = session.askPatiently(query, this::say);
      for (AdView job : Query.adsIn(page)) {
        if (found.add(job.number("ClusterId"))) {
          progress.add(endOf(job), 1, Long.toString(job.number("ClusterId")));
        }
      }
      before = page.text("next");
    } while (before.isPresent());
    return found;
  }

  /** A range may have gaps, but a number, range or name with no job at all must not succeed. */
  private void requireKnown(Set<String> notInQueue, NavigableSet<Long> others, Progress progress)
      throws InputException {
    JobSelector selector = jobs.selector();
    for (Range range : selector.isByNumber() ? selector.ranges() : List.<Range>of()) {
      if (notInQueue.contains(range.toString())
          && others.subSet(range.first(), true, range.last(), true).isEmpty()) {
        throw new InputException("there is no job " + range + "; `allot queue` lists the jobs");
      }
    }
    Optional<String> name = selector.name();
    if (name.isPresent()
        && progress.isEmpty()
        && !selector.failed()
        && selector.constraints().isEmpty()) {
      throw new InputException(
          "there is no job named " + Text.quoted(name.get()) + "; `allot queue` lists the jobs");
    }
  }

  private static String endOf(AdView job) {
    boolean signalled = job.has("ExitSignal");
    Exit exit =
        signalled || job.has("ExitCode")
            ? new Exit(signalled, job.number(signalled ? "ExitSignal" : "ExitCode"))
            : null;
    return new Segment.Status.Ended(EndCause.of(job.text("EndCause")).orElse(EndCause.ENDED), exit)
        .phrase();
  }
}
