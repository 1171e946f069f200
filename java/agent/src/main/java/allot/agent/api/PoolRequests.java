package allot.agent.api;

import allot.agent.engine.Engine;
import allot.agent.engine.JobIntake;
import allot.agent.health.Health;
import allot.agent.loop.EventLoop;
import allot.agent.pool.Pool;
import allot.agent.pool.PoolCommands;
import allot.agent.protocol.Client;
import allot.agent.protocol.Message;
import allot.core.InputException;
import allot.core.Text;
import allot.core.job.ExitStatus;
import allot.core.job.Job;
import allot.core.pool.Advert;
import allot.core.pool.Pick;
import allot.core.pool.PoolSettings;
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
import java.util.function.Supplier;

/** Deals with the messages that concern the pool, and with those that come from it. */
public final class PoolRequests {
  private final Pool pool;
  private final Engine jobs;
  private final AdminCommands administration;

  private PoolRequests(Pool pool, Engine jobs, AdminCommands administration) {
    this.pool = pool;
    this.jobs = jobs;
    this.administration = administration;
  }

  /** In a pool, makes jobs under a cap wait for the pool, which {@link #join} then connects to. */
  public static Optional<PoolRequests> open(
      EventLoop loop, Health health, Engine jobs, AdminCommands administration, Path state)
      throws IOException {
    if (administration.liveConfig().setup().pool().endpoints().isEmpty()) {
      return Optional.empty();
    }
    CalendarCommands bookings = administration.bookings();
    Pool.Drains drains =
        new Pool.Drains() {
          @Override
          public void begin(Drain drain, Consumer<Message> answer) {
            bookings.drain(drain, answer);
          }

          @Override
          public void cancel(Consumer<Message> answer) {
            bookings.cancelDrain(answer);
          }
        };
    Supplier<PoolSettings> settings = () -> administration.liveConfig().setup().pool();
    Pool pool = new Pool(new Pool.Parts(loop, jobs, health, settings, drains), state);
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
        pool.makeRoom(CalendarCommands.drainIn(command, jobs.services().clock().now()), answer);
      } else {
        Account sender = new Account(-1, -1, Text.printable(by), Set.of());
        administration.carryOut(sender, command, answer);
      }
    } catch (InputException e) {
      answer.accept(Message.refusal(ExitStatus.REFUSED, String.valueOf(e.getMessage())));
    }
  }

  void slots(Client client) {
    pool.read(PoolCommands::slots, client::answer, client::answer);
  }

  /** Deals with {@code forward}, {@code forget} or {@code drain-pool} from an administrator. */
  void command(Client client, Account account, Message message) throws InputException {
    String by = account.name() + "@" + pool.name();
    if (message.kind().equals("drain-pool")) {
      Drain drain = CalendarCommands.drainIn(message, jobs.services().clock().now());
      long cpus = drain.cpus().orElseThrow(() -> new InputException("--pool needs --cpus N"));
      pool.command(
          commands -> commands.drain(cpus, drain.reason(), by, jobs.services().clock().now()),
          client::answer);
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
        commands -> {
          Pick pick =
              Pick.among(adverts, job.ad(), message.isYes("spread"), jobs.services().clock().now())
                  .orElseThrow(
                      () ->
                          new InputException(
                              "no machine of the pool would take this request, even when empty; ask"
                                  + " for less, or see `allot status --pool`"));
          if (!pick.now()) {
            notices.add("no machine has room now; the job would wait on " + pick.machine());
          }
          return new Message("ok").add("line", pick.machine()).addAll("message", notices);
        },
        client::answer,
        client::answer);
  }
}
