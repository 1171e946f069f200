package allot.core.explain;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.core.Text;
import allot.core.job.EndCause;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalDouble;

/** A job's events with their times, from its ad in the queue or in the history. */
public final class Timeline {
  /** Why the job first had to wait. */
  public static final String WAITED_FOR = "WaitedFor";

  public static final String STOP_DATE = "StopDate";
  public static final String STOP_REASON = "StopReason";

  private final ClassAd job;
  private final DateTimeFormatter format;
  private final List<String> lines = new ArrayList<>();

  private Timeline(ClassAd job, ZoneId zone) {
    this.job = job;
    this.format = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT).withZone(zone);
  }

  public static List<String> of(ClassAd job, ZoneId zone) {
    Timeline timeline = new Timeline(job, zone);
    timeline.add("QDate", Optional.of("queued"));
    timeline.add("QDate", timeline.text(WAITED_FOR).map(why -> "waited: " + why));
    timeline.add(
        "JobStartDate",
        timeline.text("RemoteHost").map(slot -> "started in " + slot.split("@", -1)[0]));
    timeline.add(STOP_DATE, timeline.text(STOP_REASON).map(why -> "stopped: " + why));
    timeline.add("CompletionDate", timeline.text("EndCause").map(timeline::ending));
    return List.copyOf(timeline.lines);
  }

  private String ending(String cause) {
    String status =
        number("ExitCode")
            .map(code -> " (exit " + code + ")")
            .or(() -> number("ExitSignal").map(signal -> " (signal " + signal + ")"))
            .orElse("");
    // The reason for a stop has had a line of its own.
    String reason = text("EndReason").orElse("").replace(text(STOP_REASON).orElse(""), "");
    return "ended: "
        + EndCause.of(cause).map(EndCause::phrase).orElse(cause)
        + status
        + (reason.isEmpty() || reason.startsWith(";") ? reason : "; " + reason);
  }

  private void add(String date, Optional<String> event) {
    Optional<Long> seconds = number(date);
    if (seconds.isPresent() && event.isPresent()) {
      String time = format.format(Instant.ofEpochSecond(seconds.get()));
      lines.add("  " + time + "  " + Text.printable(event.get()));
    }
  }

  private Optional<String> text(String name) {
    return Evaluator.attribute(name, job, ClassAd.EMPTY, 0).string();
  }

  private Optional<Long> number(String name) {
    OptionalDouble number = Evaluator.attribute(name, job, ClassAd.EMPTY, 0).number();
    return number.isPresent() ? Optional.of((long) number.getAsDouble()) : Optional.empty();
  }
}
