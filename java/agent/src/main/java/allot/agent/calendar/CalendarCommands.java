package allot.agent.calendar;

import allot.agent.config.ChangeFailure;
import allot.agent.engine.Engine;
import allot.agent.loop.SerialExecutor;
import allot.agent.protocol.Message;
import allot.agent.state.StoredCalendar;
import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.core.quota.Group;
import allot.core.resource.Amounts;
import allot.core.resource.Quantities;
import allot.core.schedule.Booking;
import allot.core.schedule.Calendar;
import allot.core.schedule.Drain;
import allot.core.slot.Machine;
import allot.core.submit.Durations;
import allot.core.submit.Request;
import allot.linux.user.Users;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out {@code allot drain} and {@code allot reserve}. Nothing holds until it is stored. */
public final class CalendarCommands {
  private static final Logger LOG = LoggerFactory.getLogger(CalendarCommands.class);
  private static final int MAX_REASON = 200;

  /** Runs on a worker. */
  private interface Edit {
    Calendar apply(Calendar stored) throws InputException, IOException;
  }

  private final SerialExecutor executor;
  private final StoredCalendar store;
  private final Engine jobs;

  public CalendarCommands(Engine jobs, StoredCalendar store) throws IOException {
    this.executor = new SerialExecutor(jobs.services().loop());
    this.store = store;
    this.jobs = jobs;
    jobs.queue().follow(store.read(), this::finished);
  }

  /** The drain that a message asks for. */
  public static Drain drainIn(Message message, long now) throws InputException {
    String reason = reasonIn(message);
    OptionalLong by = positive(message, "by");
    if (by.orElse(now) < now - 60) {
      throw new InputException("--by is in the past; to stop every job at once, write --by now");
    }
    return new Drain(positive(message, "cpus"), by, reason, now);
  }

  private static OptionalLong positive(Message message, String field) throws InputException {
    Optional<String> text = message.text(field);
    if (text.isPresent() && !text.get().matches("[1-9][0-9]{0,11}")) {
      throw new InputException(
          Place.of("--" + field),
          Text.quoted(text.get()) + " is out of range; give a whole number from 1 up");
    }
    return text.isEmpty() ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(text.get()));
  }

  /** Deals with a {@code drain} message from an administrator. */
  public void drain(Message message, Consumer<Message> answer) throws InputException {
    if (message.isYes("cancel")) {
      cancelDrain(answer);
    } else {
      drain(drainIn(message, jobs.services().clock().now()), answer);
    }
  }

  /** Takes the place of any drain that is under way. */
  public void drain(Drain drain, Consumer<Message> answer) {
    long total = jobs.machine().capacity().cpus();
    if (drain.cpus().orElse(0) > total) {
      answer.accept(
          Message.refusal(
              "the machine has only " + Quantities.phrase(Amounts.CPUS, total) + "; lower --cpus"));
      return;
    }
    change(stored -> stored.with(Optional.of(drain)), calendar -> outlook(drain), answer);
  }

  private String outlook(Drain drain) {
    if (jobs.schedulerState().calendar().drain().isEmpty()) {
      return "that many CPUs were free already, so there is nothing to drain";
    }
    int late = drain.by().isEmpty() ? 0 : drain.inTheWay(jobs.allocations()).size();
    String stopped = (late == 1 ? "1 job" : late + " jobs") + " will be stopped at the deadline";
    return drain.describe(jobs.services().clock().now())
        + (late == 0 ? "" : "; " + stopped + " unless ended by then")
        + "; `allot drain --cancel` ends the drain";
  }

  public void cancelDrain(Consumer<Message> answer) {
    String line =
        jobs.schedulerState().calendar().drain().isPresent()
            ? "the drain is cancelled"
            : "the machine was not draining";
    change(stored -> stored.with(Optional.empty()), calendar -> line, answer);
  }

  private void finished(Drain drain) {
    change(
        stored -> stored.with(stored.drain().filter(other -> !other.equals(drain))),
        calendar -> "the drain has freed its CPUs, and has ended",
        nobody -> {});
  }

  /** Deals with a {@code reserve} message from an administrator. */
  public void reserve(Message message, Request request, Consumer<Message> answer)
      throws InputException {
    long now = jobs.services().clock().now();
    long from = Math.max(now, positive(message, "from").orElse(now));
    long to = positive(message, "to").orElse(0);
    if (to <= from) {
      throw new InputException(
          "--to must be after --from and still to come; +TIME counts from now in both");
    }
    Machine machine = jobs.machine();
    Amounts amounts = Booking.amountsFor(request.ad(), jobs.allocations(), now);
    String name = message.text("for").orElse("");
    Group group = machine.settings().quotas().groups().get(name);
    Edit edit =
        stored -> {
          String holder = group == null ? user(name) : group.name();
          Booking booking =
              new Booking(stored.lastId() + 1, holder, group != null, amounts, from, to);
          return stored.with(booking, machine.capacity());
        };
    change(edit, this::outlook, answer);
  }

  private static String user(String name) throws InputException, IOException {
    String unknown = " is neither a user nor one of the groups that `allot quota` lists";
    return Users.loginOf(name)
        .orElseThrow(() -> new InputException(Place.of("--for"), Text.quoted(name) + unknown));
  }

  /** Of the newest reservation. */
  private String outlook(Calendar calendar) {
    Booking booking = calendar.bookings().get(calendar.bookings().size() - 1);
    long now = jobs.services().clock().now();
    String length = Durations.format(booking.to() - booking.from());
    return "%s holds %s for %s".formatted(booking.title(), booking.contents(), length)
        + (booking.from() > now ? ", starting in " + Durations.format(booking.from() - now) : "")
        + (calendar.isAtRisk(booking, jobs.allocations(), now)
            ? "; jobs that run now may still hold some of that, and will not be stopped"
            : "");
  }

  public void cancelReservation(String id, Consumer<Message> answer) {
    change(stored -> without(stored, id), next -> "reservation " + id + " is cancelled", answer);
  }

  private static Calendar without(Calendar calendar, String id) throws InputException {
    for (Booking booking : calendar.bookings()) {
      if (id.equals(Long.toString(booking.id()))) {
        return calendar.without(booking.id());
      }
    }
    throw new InputException(
        "there is no reservation " + Text.quoted(id) + "; see `allot reserve --list`");
  }

  private void change(Edit edit, Function<Calendar, String> words, Consumer<Message> answer) {
    executor.offload(
        () -> {
          Calendar next = edit.apply(store.read().unexpired(jobs.services().clock().now()));
          store.write(next);
          return next;
        },
        next -> {
          jobs.queue().follow(next, this::finished);
          String line = words.apply(next);
          LOG.info(line);
          answer.accept(new Message("ok").add("line", line));
        },
        error -> answer.accept(ChangeFailure.refusal(error, LOG)));
  }

  /** The text of {@code --reason}, which others' terminals will show; empty if there is none. */
  public static String reasonIn(Message message) throws InputException {
    String reason = message.text("reason").orElse("").strip();
    if (reason.length() > MAX_REASON || !Text.printable(reason).equals(reason)) {
      throw new InputException("--reason is one line of at most " + MAX_REASON + " characters");
    }
    return reason;
  }
}
