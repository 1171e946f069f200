package allot.agent.batch;

import allot.agent.engine.Engine;
import allot.agent.engine.JobIntake;
import allot.agent.engine.LiveJob;
import allot.agent.engine.SubmittedAttempts;
import allot.agent.loop.Errors;
import allot.agent.loop.EventLoop;
import allot.agent.protocol.Client;
import allot.agent.protocol.Message;
import allot.agent.spawn.SubmitterContext;
import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Value;
import allot.core.InputException;
import allot.core.Place;
import allot.core.batch.Batch;
import allot.core.batch.BatchAds;
import allot.core.batch.Footprint;
import allot.core.batch.JobCommand;
import allot.core.batch.Segment;
import allot.core.batch.SubmitOptions;
import allot.core.job.JobSelector;
import allot.core.job.JobSelector.Range;
import allot.core.job.Origin;
import allot.core.machine.UserLimits;
import allot.core.schedule.Decision;
import allot.core.schedule.DecisionEvaluator;
import allot.core.submit.RequestSources;
import allot.linux.user.Account;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes in {@code submit}. It answers once the jobs are on disk, all of them or none. */
public final class Submissions {
  private static final Logger LOG = LoggerFactory.getLogger(Submissions.class);
  private static final long MOST_DISK_BYTES = 2L << 30;
  private static final int MOST_NOTICES = 5;

  private final Engine engine;
  private final StoredQueue queue;
  private final Optional<String> warning;

  /** One user's submissions are taken in one at a time, so that each sees the ones before it. */
  private final Map<Integer, Deque<Runnable>> turns = new HashMap<>();

  /** So are all large ones, since reading one takes several times its size. */
  private final Deque<Runnable> large = new ArrayDeque<>();

  /** Every submitter gets the warning, if there is one. */
  public Submissions(Engine engine, StoredQueue queue, Optional<String> warning) {
    this.warning = warning;
    this.engine = engine;
    this.queue = queue;
  }

  public void submit(Client client, Account account, Message message, RequestSources sources)
      throws IOException, InputException {
    String token = JobIntake.tokenIn(message);
    Optional<String> unqueued =
        SubmitterContext.whyNotQueued(
            client, engine.services().enforcer(), engine.machine().settings().movableCgroups());
    if (unqueued.isPresent() || message.all("how").contains("inside=yes")) {
      Origin origin = new JobIntake(engine).originOf(client);
      engine
          .loop()
          .offload(
              () ->
                  UnqueuedJobs.answer(
                      read(account, message, sources), unqueued, origin, engine.machine()),
              client::answer,
              error -> client.answer(refusal(error)));
      return;
    }
    byte[] context = SubmitterContext.capture(client, account, message).encode();
    Deque<Runnable> turn =
        message.size() > UserLimits.MOST_REQUEST_BYTES
            ? large
            : turns.computeIfAbsent(account.uid(), uid -> new ArrayDeque<>());
    Submission submission =
        new Submission(
            client, account, () -> read(account, message, sources), token, context, turn);
    turn.add(submission::begin);
    if (turn.size() == 1) {
      submission.begin();
    }
  }

  /** Runs on a worker. */
  private SubmitMessage read(Account account, Message message, RequestSources sources)
      throws InputException, IOException {
    JobIntake intake = new JobIntake(engine);
    return SubmitMessage.read(
        message,
        sources,
        engine.machine().customResources(),
        engine.machine().settings().submitTemplates(),
        (request, command, notices) ->
            intake.describeSubmitted(request, account, command, notices));
  }

  private static Message refusal(Exception error) {
    if (error instanceof InputException) {
      return Message.refusal(String.valueOf(error.getMessage()));
    } else if (!(error instanceof IOException)) {
      LOG.error("a submission met a bug", error);
    }
    return Message.refusal("nothing was submitted: " + Errors.describe(error));
  }

  /** One message on its way: looked up, read, numbered, stored and answered. */
  private final class Submission {
    private final Client client;
    private final Account account;
    private final EventLoop.Work<SubmitMessage> reader;
    private final String token;
    private final byte[] context;
    private final Deque<Runnable> turn;

    Submission(
        Client client,
        Account account,
        EventLoop.Work<SubmitMessage> reader,
        String token,
        byte[] context,
        Deque<Runnable> turn) {
      this.client = client;
      this.account = account;
      this.reader = reader;
      this.turn = turn;
      this.token = token;
      this.context = context;
    }

    /** A caller that lost its agent sends the message again, and must not get the jobs twice. */
    void begin() {
      queue.use(
          store -> store.submittedWith(account.uid(), token),
          known -> {
            if (known.isEmpty()) {
              engine.loop().offload(this::check, this::store, this::fail);
            } else {
              accept(new Range(known.get(0).first(), known.get(known.size() - 1).last()), Set.of());
            }
          },
          this::fail);
    }

    private SubmitMessage check() throws Exception {
      SubmitMessage read = reader.run();
      DecisionEvaluator evaluator =
          new DecisionEvaluator(engine.schedulerState(), engine.clock().now());
      Set<String> tried = new HashSet<>();
      for (SubmitMessage.Part part :
          Stream.concat(read.parts().stream(), read.onEnd().stream()).toList()) {
        if (tried.add(BatchAds.requestOf(part.job().ad()))
            && evaluator.on(part.job()) instanceof Decision.Refuse refusal) {
          String which = read.parts().contains(part) ? "this job" : "the command of --on-end";
          throw new InputException(which + " can never run here: " + refusal.reason());
        }
      }
      return read;
    }

    private void store(SubmitMessage read) {
      List<BatchStore.Entry> entries;
      try {
        entries = entriesOf(read);
      } catch (InputException e) {
        fail(e);
        return;
      }
      long first = entries.get(0).jobs().first();
      queue.use(
          store -> store.add(entries, context),
          stored -> {
            entries.forEach(entry -> queue.addStored(entry.jobs()));
            accept(new Range(first, first + read.count() - 1), read.notices());
          },
          this::fail);
    }

    private List<BatchStore.Entry> entriesOf(SubmitMessage read) throws InputException {
      requireRoom(read.count());
      requireSubmitted(read.parts().get(0).options(), "after");
      requireSubmitted(read.parts().get(0).options(), "after-any");
      SubmittedAttempts numbers = new SubmittedAttempts(engine);
      long first = numbers.nextNumber();
      long next = first;
      List<BatchStore.Entry> entries = new ArrayList<>();
      for (SubmitMessage.Part part : read.parts()) {
        entries.add(
            entryOf(
                part,
                next,
                part.command(),
                known(part.options(), "after-any"),
                token,
                next == first));
        next += part.count();
      }
      if (read.onEnd().isPresent()) {
        Range all = new Range(first, next - 1);
        SubmitMessage.Part part = read.onEnd().get();
        JobCommand command =
            part.command().setting(List.of("ALLOT_JOBS=" + all, AttemptStarter.FAILED));
        entries.add(entryOf(part, next++, command, List.of(all), null, false));
      }
      numbers.useNumbersUpTo(next - 1);
      return entries;
    }

    private BatchStore.Entry entryOf(
        SubmitMessage.Part part,
        long first,
        JobCommand command,
        List<Range> afterAny,
        @Nullable String answeredTo,
        boolean paysForContext)
        throws InputException {
      ClassAd ad = part.job().ad();
      SubmitOptions options = part.options();
      long now = engine.clock().now();
      byte[] stored = CommandFormat.write(command);
      long items = part.items().stream().mapToLong(String::length).sum();
      Batch batch =
          new Batch(
              new Range(first, first + part.count() - 1),
              new Batch.Submitter(account.uid(), account.gid(), account.name(), now),
              value("Cmd", ad).string().orElse(""),
              value("Args", ad).string().orElse(""),
              part.array(),
              known(options, "after"),
              afterAny,
              options.retries(),
              !options.has("no-rerun"),
              stored.length + items + (paysForContext ? context.length : 0));
      long begin = options.begin(now, ZoneId.systemDefault());
      Segment jobs =
          Segment.of(batch, BatchAds.requestOf(ad), options.priority(), options.has("hold"), begin);
      return new BatchStore.Entry(jobs, answeredTo, stored, part.items());
    }

    private static Value value(String name, ClassAd ad) {
      return Evaluator.attribute(name, ad, ClassAd.EMPTY, 0);
    }

    private List<Range> known(SubmitOptions options, String name) throws InputException {
      List<Range> ranges = options.jobs(name);
      for (Range range : ranges) {
        for (long job : List.of(range.first(), range.last())) {
          if (queue.table().find(job).isEmpty()) {
            throw Place.of("--" + name + " " + range)
                .error(
                    "the queue has no job "
                        + job
                        + "; name a job that `allot submit` made, and that has not been over for a month");
          }
        }
      }
      return ranges;
    }

    /** A range may pass over others' jobs, but its user would count on one of their own. */
    private void requireSubmitted(SubmitOptions options, String name) throws InputException {
      JobSelector awaited = JobSelector.of(known(options, name));
      for (LiveJob live : options.has(name) ? engine.registry().jobs() : List.<LiveJob>of()) {
        if (live.uid() == account.uid()
            && awaited.hasNumber(live.number)
            && queue.table().find(live.number).isEmpty()) {
          throw Place.of("--" + name)
              .error(
                  "job "
                      + live.number
                      + " is in that range, but only jobs of `allot submit` can be waited for; leave it out");
        }
      }
    }

    private void requireRoom(long count) throws InputException {
      Footprint own = queue.table().footprintOf(account.uid());
      own.requireRoomFor(count, engine.machine().settings().userLimits().submittedJobs());
      if (!queue.hasRoomFor(account.uid()) || own.diskBytes() > MOST_DISK_BYTES) {
        throw new InputException(
            "your submitted jobs fill one user's share of the agent's memory or disk; wait for some"
                + " to end, and submit many jobs as one --array or --each");
      }
    }

    private void accept(Range jobs, Set<String> notices) {
      end(
          new Message("ok")
              .add("line", jobs.toString())
              .addAll(
                  "message",
                  Stream.concat(warning.stream(), notices.stream()).limit(MOST_NOTICES).toList()));
    }

    private void fail(Exception error) {
      end(refusal(error));
    }

    private void end(Message answer) {
      client.answer(answer);
      turn.remove();
      Optional.ofNullable(turn.peek()).ifPresent(Runnable::run);
    }
  }
}
