package allot.core.job;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Value;
import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The signal that a job wants so many seconds before its time limit: {@code --signal USR1@60}. */
public record WarningSignal(Name name, long seconds) {
  public static final String NAME = "WarningSignal";
  public static final String TIME = "WarningSignalTime";

  /** Those that a program can handle, and that the kernel does not raise for a fault. */
  public enum Name {
    HUP(1),
    INT(2),
    QUIT(3),
    USR1(10),
    USR2(12),
    ALRM(14),
    TERM(15),
    CONT(18),
    TSTP(20),
    URG(23),
    XCPU(24),
    WINCH(28);

    public final int number;

    Name(int number) {
      this.number = number;
    }

    /** From {@code USR1}, {@code sigusr1} or {@code 10}. */
    public static Name parse(String text, Place place) throws InputException {
      String all = Stream.of(values()).map(Name::name).collect(Collectors.joining(", "));
      return find(text)
          .orElseThrow(
              () ->
                  place.error(Text.quoted(text) + " is no signal to warn with; use one of " + all));
    }

    private static Optional<Name> find(String text) {
      String word = text.strip().toUpperCase(Locale.ROOT).replaceFirst("^SIG", "");
      return Stream.of(values())
          .filter(each -> word.equals(each.name()) || word.equals(Integer.toString(each.number)))
          .findFirst();
    }
  }

  /** Of a job whose ad has been through {@link #fixedIn}. */
  public static Optional<WarningSignal> of(ClassAd job) {
    return job.lookup(NAME) == null
        ? Optional.empty()
        : Name.find(value(NAME, job).string().orElse(""))
            .map(name -> new WarningSignal(name, (long) value(TIME, job).number().orElse(0)));
  }

  /** Refuses a signal that would never come, or would come before the job could handle it. */
  public static ClassAd fixedIn(ClassAd job, boolean endsWithParent) throws InputException {
    if (job.lookup(NAME) == null) {
      return job;
    }
    Place place = Place.of("--signal");
    Value given = value(NAME, job);
    Name name = Name.parse(given.string().orElse(given.toString()), place);
    if (!(value(TIME, job) instanceof Value.Int seconds) || seconds.value() < 1) {
      throw place.error("its time must be 1 second or more; write it as in USR1@60");
    }
    OptionalLong limit = JobAds.maxRuntimeSeconds(job);
    if (limit.isEmpty() && !endsWithParent && !Preemptible.isAskedIn(job)) {
      throw place.error("the job has no time limit to be warned of; give it one with -t");
    }
    if (limit.isPresent() && seconds.value() >= limit.getAsLong()) {
      throw place.error(
          "its time, %s s, must be shorter than the job's time limit of %s s; change either"
              .formatted(seconds.value(), limit.getAsLong()));
    }
    return job.toBuilder().put(NAME, name.name()).put(TIME, seconds).build();
  }

  private static Value value(String attribute, ClassAd job) {
    return Evaluator.attribute(attribute, job, ClassAd.EMPTY, 0);
  }
}
