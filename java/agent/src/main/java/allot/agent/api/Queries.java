package allot.agent.api;

import allot.agent.api.socket.Connection;
import allot.agent.engine.Engine;
import allot.agent.engine.Services;
import allot.agent.history.History;
import allot.agent.loop.EventLoop;
import allot.agent.protocol.ExitStatus;
import allot.agent.protocol.Message;
import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.Text;
import allot.core.explain.Explanation;
import allot.core.job.Job;
import allot.core.job.Privacy.Viewer;
import allot.core.schedule.SchedulerState;
import allot.core.schedule.SharingAds;
import allot.core.submit.Request;
import allot.linux.user.Account;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers questions. The books are values, so the writing of an answer is left to a worker. */
public final class Queries {
  private static final Logger LOG = LoggerFactory.getLogger(Queries.class);

  private final EventLoop loop;
  private final Engine jobs;
  private final History history;
  private final Supplier<ClassAd> agentAd;

  public Queries(EventLoop loop, Engine jobs, History history, Supplier<ClassAd> agentAd) {
    this.loop = loop;
    this.jobs = jobs;
    this.history = history;
    this.agentAd = agentAd;
  }

  void query(Connection client, Viewer viewer, String what) throws InputException {
    SchedulerState schedulerState = jobs.schedulerState();
    Supplier<List<ClassAd>> ads =
        switch (what) {
          case "slots" -> constant(jobs.slotAds(client));
          case "jobs" -> seenBy(viewer, jobs.jobAds());
          case "quotas" -> () -> SharingAds.quotas(schedulerState, Services.now());
          case "reservations" -> () -> SharingAds.reservations(schedulerState, Services.now());
          case "agent" -> constant(List.of(agentAd.get()));
          default -> throw new InputException("the agent has no list of " + Text.quoted(what));
        };
    answer(
        client,
        () -> new Message("ads").addAll("ad", ads.get().stream().map(ClassAd::toString).toList()));
  }

  private static Supplier<List<ClassAd>> seenBy(Viewer viewer, Supplier<List<ClassAd>> ads) {
    return () -> ads.get().stream().map(viewer::view).toList();
  }

  private static Supplier<List<ClassAd>> constant(List<ClassAd> ads) {
    return () -> ads;
  }

  void history(Connection client, Viewer viewer, Message query) {
    answer(
        client,
        () -> {
          try {
            return history.page(query, viewer);
          } catch (InputException | IOException e) {
            return Message.refusal(
                ExitStatus.REFUSED, "cannot read the history: " + e.getMessage());
          }
        });
  }

  void explainJob(Connection client, Viewer viewer, long number) throws InputException {
    Job job = jobs.find(number);
    explain(client, job.withAd(viewer.view(job.ad())), "Job " + number, List.of());
  }

  void explainRequest(Connection client, Account account, Message message, Request request)
      throws InputException, IOException {
    List<String> notices = new ArrayList<>();
    explain(
        client, jobs.imagine(client, account, message, request, notices), "This request", notices);
  }

  private void explain(Connection client, Job job, String subject, List<String> notices) {
    SchedulerState schedulerState = jobs.schedulerState();
    long now = Services.now();
    answer(
        client,
        () -> {
          Explanation explanation = Explanation.of(schedulerState, job, subject, now);
          Message answer =
              new Message("ok").addAll("message", notices).addAll("line", explanation.lines());
          explanation.refusal().ifPresent(reason -> answer.add("never", reason));
          return answer;
        });
  }

  private void answer(Connection client, EventLoop.Work<Message> work) {
    loop.offload(
        work,
        client::answer,
        error -> {
          LOG.error("a question met a bug", error);
          client.refuse("this is a bug in the agent, whose log has more: " + error);
        });
  }
}
