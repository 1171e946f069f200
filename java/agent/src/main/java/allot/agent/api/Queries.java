package allot.agent.api;

import allot.agent.engine.Engine;
import allot.agent.engine.FinishedJob;
import allot.agent.engine.JobIntake;
import allot.agent.engine.LiveJob;
import allot.agent.history.History;
import allot.agent.loop.EventLoop;
import allot.agent.protocol.Client;
import allot.agent.protocol.Message;
import allot.agent.report.Listings;
import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.core.InputException;
import allot.core.Text;
import allot.core.batch.BatchTable;
import allot.core.batch.EndedJobs;
import allot.core.batch.PendingJobs;
import allot.core.batch.PendingListing;
import allot.core.batch.Segment;
import allot.core.explain.Explanation;
import allot.core.explain.Timeline;
import allot.core.job.Job;
import allot.core.job.JobSelector;
import allot.core.job.Origin;
import allot.core.job.Privacy.Viewer;
import allot.core.schedule.SchedulerState;
import allot.core.schedule.SharingAds;
import allot.core.submit.Request;
import allot.linux.user.Account;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers questions. The allocations are values, so the writing of an answer is left to a worker.
 */
public final class Queries {
  private static final Logger LOG = LoggerFactory.getLogger(Queries.class);

  private final EventLoop loop;
  private final Engine jobs;
  private final JobIntake intake;
  private final Listings listings;
  private final History history;
  private final Supplier<BatchTable> submitted;
  private final Supplier<ClassAd> agentAd;

  public Queries(
      Engine jobs, History history, Supplier<BatchTable> submitted, Supplier<ClassAd> agentAd) {
    this.submitted = submitted;
    this.loop = jobs.services().loop();
    this.jobs = jobs;
    this.intake = new JobIntake(jobs);
    this.listings = new Listings(jobs);
    this.history = history;
    this.agentAd = agentAd;
  }

  void query(Client client, Viewer viewer, Message query) throws InputException {
    String what = Router.field(query, "what");
    if (what.equals("jobs")) {
      answer(client, selected(viewer, query));
      return;
    }
    SchedulerState schedulerState = jobs.schedulerState();
    EventLoop.Work<List<ClassAd>> ads =
        switch (what) {
          case "slots" -> constant(listings.slots(intake.originOf(client)));
          case "ended" -> ended(viewer, query);
          case "quotas" -> () -> SharingAds.quotas(schedulerState, loop.clock().now());
          case "reservations" -> () -> SharingAds.reservations(schedulerState, loop.clock().now());
          case "agent" -> constant(List.of(agentAd.get()));
          default -> throw new InputException("the agent has no list of " + Text.quoted(what));
        };
    answer(client, () -> messageOf(ads.run()));
  }

  private static Message messageOf(List<ClassAd> ads) {
    return new Message("ads").addAll("ad", ads.stream().map(ClassAd::toString).toList());
  }

  private EventLoop.Work<Message> selected(Viewer viewer, Message query) throws InputException {
    JobSelector wanted = JobSelector.read(query::all).askedBy(viewer.name());
    EventLoop.Work<PendingListing> work = listings.jobs(submitted.get(), wanted, viewer);
    return () -> {
      PendingListing listing = work.run();
      Message answer = messageOf(listing.ads());
      listing
          .leftOut()
          .forEach(
              (user, count) ->
                  answer.add(
                      "message",
                      "%s later jobs of %s are left out, since the agent cannot list so many submissions at once; choose some by name or number"
                          .formatted(count, user)));
      return listing.leftOut().containsKey(viewer.name())
          ? answer.add("own_left_out", "yes")
          : answer;
    };
  }

  private EventLoop.Work<List<ClassAd>> ended(Viewer viewer, Message query) throws InputException {
    JobSelector wanted = JobSelector.read(query::all).askedBy(viewer.name());
    BatchTable table = submitted.get();
    return () -> Listings.bounded(EndedJobs.ads(table, wanted, viewer, loop.clock().now()));
  }

  private static EventLoop.Work<List<ClassAd>> constant(List<ClassAd> ads) {
    return () -> ads;
  }

  void history(Client client, Viewer viewer, Message query) {
    answer(
        client,
        () -> {
          try {
            return query.kind().equals("report")
                ? history.report(query)
                : history.page(query, viewer);
          } catch (InputException | IOException e) {
            return Message.refusal("cannot read the history: " + e.getMessage());
          }
        });
  }

  void explainJob(Client client, Viewer viewer, long number) {
    LiveJob live = jobs.registry().job(number);
    BatchTable table = submitted.get();
    Optional<Segment> pending = table.find(number).filter(Segment::isPending);
    if (pending.isPresent()) {
      ClassAd ad =
          new PendingJobs(table, loop.clock().now(), ZoneId.systemDefault()).adOf(pending.get());
      Optional<String> reason = Evaluator.attribute("WaitReason", ad, ClassAd.EMPTY, 0).string();
      if (reason.isPresent()) {
        client.answer(
            new Message("ok")
                .add("line", "Job " + number + " waits: " + reason.get() + ".")
                .addAll("line", eventsOf(ad)));
      } else {
        explain(
            client,
            new Job(number, viewer.view(ad), Origin.ANYWHERE),
            "Job " + number,
            List.of(),
            eventsOf(ad));
      }
    } else if (live == null) {
      answer(client, () -> explainEnded(viewer, number));
    } else if (live.state().hasEnded()) {
      client.answer(ended(number, jobs.describe(live).ad()));
    } else {
      Job job = live.record().job();
      ClassAd.Builder ad =
          live.isGranted()
              ? live.claim().jobAd(jobs.machine().host().hostname())
              : job.ad().overlay();
      List<String> events = eventsOf(FinishedJob.addEvents(live.record(), ad).build());
      explain(client, job.withAd(viewer.view(job.ad())), "Job " + number, List.of(), events);
    }
  }

  private Message explainEnded(Viewer viewer, long number) throws Exception {
    for (Optional<String> before = Optional.empty(); ; ) {
      Message query = Message.fromClient("history").add("job", number).add("limit", 1);
      before.ifPresent(place -> query.add("before", place));
      Message page = history.page(query, viewer);
      before = page.text("next");
      if (!page.all("ad").isEmpty()) {
        return ended(number, ClassAd.parse(page.all("ad").get(0)));
      } else if (before.isEmpty()) {
        return Message.refusal(Router.noSuchJob(number));
      }
    }
  }

  private static Message ended(long number, ClassAd ad) {
    return new Message("ok")
        .add("line", "Job " + number + " has ended.")
        .addAll("line", eventsOf(ad));
  }

  private static List<String> eventsOf(ClassAd job) {
    List<String> lines = new ArrayList<>(List.of("", "Events"));
    lines.addAll(Timeline.of(job, ZoneId.systemDefault()));
    return lines;
  }

  void explainRequest(Client client, Account account, Message message, Request request)
      throws InputException, IOException {
    List<String> notices = new ArrayList<>();
    Job job = intake.imagine(client, account, message, request, notices);
    explain(client, job, "This request", notices, List.of());
  }

  private void explain(
      Client client, Job job, String subject, List<String> notices, List<String> events) {
    SchedulerState schedulerState = jobs.schedulerState();
    long now = loop.clock().now();
    answer(
        client,
        () -> {
          Explanation explanation = Explanation.of(schedulerState, job, subject, now);
          Message answer =
              new Message("ok")
                  .addAll("message", notices)
                  .addAll("line", explanation.lines())
                  .addAll("line", events);
          explanation.refusal().ifPresent(reason -> answer.add("never", reason));
          return answer;
        });
  }

  private void answer(Client client, EventLoop.Work<Message> work) {
    loop.offload(
        work,
        client::answer,
        error -> {
          if (error instanceof InputException) {
            client.refuse(String.valueOf(error.getMessage()));
          } else {
            LOG.error("a question met a bug", error);
            client.refuse("this is a bug in the agent, whose log has more: " + error);
          }
        });
  }
}
