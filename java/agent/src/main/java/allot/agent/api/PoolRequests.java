package allot.agent.api;

import allot.agent.calendar.CalendarCommands;
import allot.agent.engine.Engine;
import allot.agent.engine.JobIntake;
import allot.agent.pool.Pool;
import allot.agent.pool.PoolCommands;
import allot.agent.protocol.Client;
import allot.agent.protocol.Message;
import allot.core.InputException;
import allot.core.Text;
import allot.core.job.Job;
import allot.core.pool.Advert;
import allot.core.pool.Pick;
import allot.core.schedule.Drain;
import allot.core.submit.Request;
import allot.linux.user.Account;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Deals with the messages that concern the pool, and with those that come from it. */
public record PoolRequests(Pool pool, Engine jobs, AdminCommands administration) {

  /** In a pool, makes jobs under a cap wait for the pool, which {@link #join} then connects to. */
  public static Optional<PoolRequests> open(Engine jobs, AdminCommands administration, Path state)
      throws IOException {
    if (administration.liveConfig().setup().pool().endpoints().isEmpty()) {
      return Optional.empty();
    }
    Pool pool = new Pool(jobs, administration.liveConfig(), administration.calendar(), state);
    return Optional.of(new PoolRequests(pool, jobs, administration));
  }

  /** Closing the result leaves the pool. */
  public Closeable join() {
    pool.start(this::obey);
    return pool;
  }

  /** The sender's agent has checked that it comes from an administrator. */
  private void obey(String by, Message command, Consumer<Message> answer) {
    try {
      if (command.kind().equals(PoolCommands.MAKE_ROOM)) {
        pool.makeRoom(CalendarCommands.drainIn(command, now()), answer);
      } else {
        Account sender = new Account(-1, -1, Text.printable(by), Set.of());
        administration.carryOut(sender, command, answer);
      }
    } catch (InputException e) {
      answer.accept(Message.refusal(String.valueOf(e.getMessage())));
    }
  }

  private long now() {
    return jobs.services().clock().now();
  }

  void slots(Client client) {
    pool.read(PoolCommands::slots, client::answer, client::answer);
  }

  /** Deals with {@code forward}, {@code forget} or {@code drain-pool} from an administrator. */
  void command(Client client, Account account, Message message) throws InputException {
    String by = account.name() + "@" + pool.name();
    if (message.kind().equals("drain-pool")) {
      Drain drain = CalendarCommands.drainIn(message, now());
      long cpus = drain.cpus().orElseThrow(() -> new InputException("--pool needs --cpus N"));
      pool.command(commands -> commands.drain(cpus, drain.reason(), by, now()), client::answer);
      return;
    }
    String machine = Router.field(message, "machine");
    if (message.kind().equals("forget")) {
      pool.command(commands -> commands.forget(machine), client::answer);
    } else {
      String kind = Router.field(message, "command");
      pool.command(commands -> commands.forward(machine, by, kind, message), client::answer);
    }
  }

  /** A request is read against the resources of the whole pool, so those are fetched first. */
  void withAdverts(Client client, Consumer<List<Advert>> then) {
    pool.read(PoolCommands::adverts, then, client::answer);
  }

  void pick(Client client, Account account, Message message, Request request, List<Advert> adverts)
      throws IOException, InputException {
    List<String> notices = new ArrayList<>();
    Job job = new JobIntake(jobs).imagine(client, account, message, request, notices);
    pool.read(
        commands -> pick(job, adverts, message.isYes("spread"), notices),
        client::answer,
        client::answer);
  }

  private Message pick(Job job, List<Advert> adverts, boolean spread, List<String> notices)
      throws InputException {
    Pick pick = Pick.among(adverts, job.ad(), spread, now()).orElse(null);
    if (pick == null) {
      throw new InputException(
          "no machine of the pool would take this request, even when empty; ask for less, or see"
              + " `allot status --pool`");
    }
    if (!pick.now()) {
      notices.add("no machine has room now; the job would wait on " + pick.machine());
    }
    return new Message("ok").add("line", pick.machine()).addAll("message", notices);
  }
}
