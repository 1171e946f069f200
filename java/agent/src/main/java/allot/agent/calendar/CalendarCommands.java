package allot.agent.calendar;

import allot.agent.config.ChangeFailure;
import allot.agent.engine.Engine;
import allot.agent.loop.SerialExecutor;
import allot.agent.protocol.Message;
import allot.agent.state.StoredCalendar;
import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.core.config.Words;
import allot.core.gpu.Card;
import allot.core.gpu.Cards;
import allot.core.machine.CustomResource;
import allot.core.machine.Layout;
import allot.core.machine.OfflineList;
import allot.core.match.Sizing;
import allot.core.quota.Group;
import allot.core.resource.Amounts;
import allot.core.resource.Quantities;
import allot.core.schedule.Booking;
import allot.core.schedule.Calendar;
import allot.core.schedule.Drain;
import allot.core.schedule.Entitlements;
import allot.core.slot.Machine;
import allot.core.submit.Durations;
import allot.core.submit.Request;
import allot.linux.user.Users;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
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
  private final Supplier<Cards> known;

  public CalendarCommands(Engine jobs, StoredCalendar store, Supplier<Cards> known)
      throws IOException {
    this.known = known;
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
    List<String> cards = cardsIn(message, machine.layout());
    Amounts amounts = Booking.amountsFor(sized(request.ad(), cards), jobs.allocations(), now);
    String name = message.text("for").orElse("");
    Group group = machine.settings().quotas().groups().get(name);
    Edit edit =
        stored -> {
          String holder = group == null ? user(name) : group.name();
          Booking booking =
              new Booking(stored.lastId() + 1, holder, group != null, amounts, cards, from, to);
          return stored.with(booking, machine.installed());
        };
    change(edit, this::outlook, answer);
  }

  private List<String> cardsIn(Message message, Layout layout) throws InputException {
    Set<String> ids = new LinkedHashSet<>();
    Place place = Place.of("--cards");
    for (String name : Words.list(message.text("cards").orElse(""))) {
      List<String> meant = new ArrayList<>();
      for (CustomResource gpus : layout.gpus()) {
        for (OfflineList.Target card : OfflineList.within(gpus, name, known.get())) {
          meant.addAll(OfflineList.idsOf(card, gpus, known.get()));
        }
      }
      // More than one is a card's MIG instances, or else the start of several UUIDs.
      if (meant.isEmpty() || (meant.size() > 1 && !meant.get(0).startsWith("MIG-"))) {
        throw place.error(Text.quoted(name) + " does not name one card; `allot status` lists them");
      }
      ids.addAll(meant);
    }
    if (ids.isEmpty() && message.text("cards").isPresent()) {
      throw place.error("the list is empty; write one like 0,1");
    }
    return List.copyOf(ids);
  }

  /** The request, with a GPU for each named card. */
  private ClassAd sized(ClassAd request, List<String> cards) throws InputException {
    if (cards.isEmpty()) {
      return request;
    }
    String name = Sizing.requestFor(jobs.machine().layout().gpus().get(0).name());
    if (request.lookup(name) != null && Card.number(request, name) != cards.size()) {
      throw Place.of("--cards")
          .error("it names " + cards.size() + " GPUs, unlike -g; leave -g out");
    }
    return request.toBuilder().put(name, (long) cards.size()).build();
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
    List<String> parts = new ArrayList<>();
    parts.add(
        "%s holds %s for %s".formatted(booking.title(), booking.contents(), length)
            + (booking.from() > now
                ? ", starting in " + Durations.format(booking.from() - now)
                : ""));
    parts.addAll(Entitlements.quotaRemarks(booking, jobs.allocations(), now));
    List<String> inTheWay = calendar.jobsInTheWay(booking, jobs.allocations(), now);
    if (!inTheWay.isEmpty()) {
      parts.add(
          "these jobs may still hold some of that, and will not be stopped: "
              + String.join(", ", inTheWay));
    }
    if (calendar.isAtRisk(booking, jobs.allocations().emptied(), now)) {
      parts.add("some of it is offline now, as `allot status` shows");
    }
    return String.join("; ", parts);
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
