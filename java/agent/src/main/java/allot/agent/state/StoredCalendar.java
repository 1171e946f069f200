package allot.agent.state;

import allot.core.config.Words;
import allot.core.schedule.Booking;
import allot.core.schedule.Calendar;
import allot.core.schedule.Drain;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The drain and the reservations, which have to survive a power cut. */
public record StoredCalendar(Path state) {
  private static final int VERSION = 2;
  private static final String HOLDER = "Holder.";

  public Calendar read() throws IOException {
    Path file = state.resolve(StateDirectory.CALENDAR);
    return Fields.readOrFail(file, VERSION, StoredCalendar::parse, "the drain and the reservations")
        .orElse(Calendar.EMPTY);
  }

  private static Calendar parse(Fields in) throws IOException {
    List<Booking> bookings = new ArrayList<>();
    for (String id : in.under(HOLDER)) {
      bookings.add(
          new Booking(
              Long.parseLong(id),
              in.text(HOLDER + id),
              in.flag("ForGroup." + id),
              RecordFormat.readAmounts("Amount." + id + ".", in),
              in.has("Cards." + id) ? Words.list(in.text("Cards." + id)) : List.of(),
              in.number("From." + id),
              in.number("To." + id)));
    }
    Optional<Drain> drain =
        in.has("DrainSince")
            ? Optional.of(
                new Drain(
                    in.optionalNumber("DrainCpus"),
                    in.optionalNumber("DrainBy"),
                    in.text("DrainReason"),
                    in.number("DrainSince")))
            : Optional.empty();
    return new Calendar(drain, bookings, in.number("LastId"));
  }

  public void write(Calendar calendar) throws IOException {
    Fields.Writer out = new Fields.Writer(VERSION).number("LastId", calendar.lastId());
    Drain drain = calendar.drain().orElse(null);
    if (drain != null) {
      out.number("DrainSince", drain.since())
          .number("DrainCpus", drain.cpus())
          .number("DrainBy", drain.by())
          .text("DrainReason", drain.reason());
    }
    for (Booking booking : calendar.bookings()) {
      long id = booking.id();
      out.text(HOLDER + id, booking.holder())
          .flag("ForGroup." + id, booking.forGroup())
          .text("Cards." + id, booking.cards().isEmpty() ? null : String.join(",", booking.cards()))
          .number("From." + id, booking.from())
          .number("To." + id, booking.to());
      RecordFormat.writeAmounts("Amount." + id + ".", booking.amounts(), out);
    }
    out.store(state.resolve(StateDirectory.CALENDAR));
  }
}
