package allot.agent.api;

import allot.agent.batch.BatchService;
import allot.agent.calendar.CalendarCommands;
import allot.agent.engine.Engine;
import allot.agent.engine.HtcondorIntake;
import allot.agent.engine.JobAttacher;
import allot.agent.engine.JobIntake;
import allot.agent.engine.ParsedRequest;
import allot.agent.engine.SubmittedAttempts;
import allot.agent.htcondor.StartdFeed;
import allot.agent.protocol.Client;
import allot.agent.protocol.Message;
import allot.agent.protocol.Renderer;
import allot.core.InputException;
import allot.core.Text;
import allot.core.job.ExitStatus;
import allot.core.job.JobSelector;
import allot.core.job.Privacy.Viewer;
import allot.core.pool.Pick;
import allot.core.submit.Request;
import allot.linux.process.Self;
import allot.linux.user.Account;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks who may send each kind of message, and hands it to what deals with it. */
public final class Router {
  private static final Logger LOG = LoggerFactory.getLogger(Router.class);
  private static final int ROOT = 0;

  private final int ownUid = Self.uid();
  private final Accounts accounts;
  private final RequestParser requests;
  private final Engine jobs;
  private final JobIntake intake;
  private final Queries queries;
  private final BatchService batches;
  private final AdminCommands administration;
  private final Optional<PoolRequests> pool;
  private final StartdFeed startds;
  private final Renderer renderer;

  public Router(
      Engine jobs,
      Accounts accounts,
      Queries queries,
      AdminCommands administration,
      BatchService batches,
      Optional<PoolRequests> pool,
      StartdFeed startds,
      Renderer renderer) {
    this.renderer = renderer;
    this.startds = startds;
    this.pool = pool;
    this.batches = batches;
    this.accounts = accounts;
    this.requests =
        new RequestParser(
            jobs.services().loop(), () -> jobs.machine().settings().submitTemplates());
    this.jobs = jobs;
    this.intake = new JobIntake(jobs);
    this.queries = queries;
    this.administration = administration;
  }

  public void receive(Client client, Message message) {
    String version = message.text("version").orElse("none");
    int uid = client.peer().uid();
    if (!version.equals(Integer.toString(Message.VERSION))) {
      client.refuse(
          "the client speaks version %s of the protocol and the agent version %s"
                  .formatted(Text.quoted(version), Message.VERSION)
              + "; use the allot that the agent was started from, or restart the agent");
    } else if (ownUid != ROOT && uid != ownUid && (uid != ROOT || isRequest(message))) {
      client.refuse(
          "this agent is not root's, and so runs only the jobs of uid "
              + Integer.toUnsignedString(ownUid));
    } else {
      accounts.find(uid, who -> attempt(client, caller -> route(client, caller, message), who));
    }
  }

  private static boolean isRequest(Message message) {
    return message.kind().equals("request") || message.kind().equals("submit");
  }

  /** One part of dealing with a message, which works on what the part before it found. */
  private interface Step<T> {
    void run(T found) throws InputException, IOException;
  }

  /** Makes the step's failure the client's answer. */
  private static <T> void attempt(Client client, Step<T> step, T found) {
    if (!client.isOpen()) {
      return;
    }
    try {
      step.run(found);
    } catch (InputException | IOException e) {
      client.refuse(e.getMessage() == null ? e.toString() : e.getMessage());
    } catch (RuntimeException | StackOverflowError e) {
      // Reading and deciding come before any job changes, so one message costs only its sender.
      LOG.error("a message met a bug", e);
      client.refuse("this is a bug in the agent, whose log has more: " + e);
    }
  }

  private void route(Client client, Accounts.Answer caller, Message message)
      throws InputException, IOException {
    if (caller.doubt() != null && message.kind().equals("submit")) {
      client.putOff(message, "a submitted job goes by its user's name, and " + caller.doubt());
      return;
    }
    if (caller.doubt() != null
        && isRequest(message)
        && jobs.allocations().quotaUsage().needsNames()) {
      String why = "quotas here go by user, and " + caller.doubt();
      if (message.text("wait").equals(Optional.of("none"))) {
        client.answer(Message.refusal(ExitStatus.NOT_NOW, "cannot start now: " + why));
      } else {
        client.putOff(message, why);
      }
      return;
    }
    Account account = caller.account();
    switch (message.kind()) {
      case "request" -> request(client, account, message);
      case "startd" -> startds.ask(client, message);
      case "htcondor-ending" -> startds.announce(client, message);
      case "attach" -> new JobAttacher(jobs).attach(client, jobNumber(field(message, "job")));
      case "finish" -> jobs.finish(client, jobNumber(field(message, "job")), message);
      case "query" -> query(client, viewer(account), message);
      case "history", "report" -> queries.history(client, viewer(account), message);
      case "render" ->
          new RenderRequest(jobs.loop(), client, this::receive).start(renderer, message);
      case "explain" -> explain(client, account, message);
      case "submit" ->
          batches.submissions().submit(client, account, message, RequestParser.sourcesOf(message));
      case "start" ->
          new SubmittedAttempts(jobs)
              .start(client, jobNumber(field(message, "job")), field(message, "token"));
      case "progress" ->
          batches
              .queries()
              .progress(
                  client,
                  viewer(account),
                  JobSelector.read(message::all).changedBy(account.name()));
      case "logs" ->
          batches.queries().logs(client, viewer(account), jobNumber(field(message, "job")));
      case "hold" -> queued(client, account, message).hold();
      case "release" -> queued(client, account, message).release();
      case "retry" ->
          parse(client, message, request -> queued(client, account, message).retry(request.get()));
      case "cancel" -> queued(client, account, message).cancel();
      case "set", "unset", "reload", "drain", "offline", "online" -> {
        requireAdministrator(account, message.kind());
        administration.carryOut(account, message, client::answer);
      }
      case "suspend" -> control(client, account).suspend(message);
      case "resume" -> control(client, account).resume(message);
      case "update" ->
          parse(client, message, request -> update(client, account, message, request.get()));
      case "reserve" -> reserve(client, account, message);
      case "pick" -> pick(client, account, message);
      case "forward", "forget", "drain-pool" -> {
        requireAdministrator(
            account, message.text("command").orElse(message.kind().replace("-", " --")));
        pool().command(client, account, message);
      }
      default -> throw new InputException("the agent knows no " + Text.quoted(message.kind()));
    }
  }

  private JobControl control(Client client, Account account) {
    return new JobControl(jobs, client, account, isAdministrator(account));
  }

  private void request(Client client, Account account, Message message)
      throws InputException, IOException {
    intake.expectStart();
    if (message.text("htcondor").isPresent()) {
      new HtcondorIntake(jobs, startds).request(client, account, message);
    } else {
      parse(client, message, request -> intake.request(client, account, message, request));
    }
  }

  private PoolRequests pool() throws InputException {
    return pool.orElseThrow(
        () -> new InputException("this agent is in no pool; set POOL_ETCD, and restart it"));
  }

  private void query(Client client, Viewer viewer, Message message) throws InputException {
    if (field(message, "what").equals("pool")) {
      pool().slots(client);
    } else if (message.isYes("fresh")) {
      Step<Message> ask = query -> queries.query(client, viewer, query);
      jobs.services().health().afterRefresh(() -> attempt(client, ask, message));
    } else {
      queries.query(client, viewer, message);
    }
  }

  private void pick(Client client, Account account, Message message) throws InputException {
    PoolRequests poolRequests = pool();
    poolRequests.withAdverts(
        client,
        adverts -> {
          Step<ParsedRequest> pick =
              request -> poolRequests.pick(client, account, message, request.get(), adverts);
          parse(client, message, Pick.customResourcesOf(adverts), pick);
        });
  }

  private void reserve(Client client, Account account, Message message) throws InputException {
    requireAdministrator(account, "reserve");
    CalendarCommands calendar = administration.calendar();
    if (message.text("cancel").isPresent()) {
      calendar.cancelReservation(field(message, "cancel"), client::answer);
    } else {
      parse(client, message, request -> calendar.reserve(message, request.get(), client::answer));
    }
  }

  private void explain(Client client, Account account, Message message)
      throws InputException, IOException {
    if (message.text("job").isPresent()) {
      queries.explainJob(client, viewer(account), jobNumber(field(message, "job")));
    } else {
      parse(
          client,
          message,
          request -> queries.explainRequest(client, account, message, request.get()));
    }
  }

  private void parse(Client client, Message message, Step<ParsedRequest> then) {
    parse(client, message, jobs.machine().customResources(), then);
  }

  private void parse(
      Client client, Message message, List<String> resources, Step<ParsedRequest> then) {
    requests.read(
        client.peer().uid(), message, resources, request -> attempt(client, then, request));
  }

  private void update(Client client, Account account, Message message, Request request)
      throws InputException {
    JobControl others = control(client, account);
    LongConsumer resized = number -> batches.commands().carryOver(number, request.ad());
    queued(client, account, message)
        .update(
            request,
            (handled, said) ->
                attempt(
                    client,
                    answer -> others.update(message, request, handled, answer, resized),
                    said));
  }

  private QueueRequests queued(Client client, Account account, Message message)
      throws InputException {
    return new QueueRequests(batches.commands(), client, account, viewer(account), message);
  }

  static String noSuchJob(long number) {
    return "there is no job " + number + "; `allot queue` lists the jobs";
  }

  private void requireAdministrator(Account account, String command) throws InputException {
    if (!isAdministrator(account)) {
      throw new InputException(
          "only an administrator may use `allot %s`: root, the agent's user,".formatted(command)
              + " or one of ADMINISTRATORS, which %s is not".formatted(account.name()));
    }
  }

  private Viewer viewer(Account account) {
    return new Viewer(account.name(), isAdministrator(account));
  }

  private boolean isAdministrator(Account account) {
    List<String> listed = jobs.machine().settings().administrators();
    return account.uid() == ROOT
        || account.uid() == ownUid
        || listed.stream().anyMatch(account::isListedAs);
  }

  static String field(Message message, String key) throws InputException {
    return message
        .text(key)
        .orElseThrow(() -> new InputException("the message lacks its field " + key));
  }

  /** HTCondor's users write job 12 as 12.0. */
  private static long jobNumber(String text) throws InputException {
    try {
      return Long.parseLong(text.endsWith(".0") ? text.substring(0, text.length() - 2) : text);
    } catch (NumberFormatException e) {
      throw new InputException(
          Text.quoted(text) + " is not a job's number; `allot queue` lists the jobs");
    }
  }
}
