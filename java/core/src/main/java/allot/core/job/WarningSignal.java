package allot.core.job;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Value;
import allot.core.InputException;
import allot.core.Place;
import allot.core.submit.SignalName;
import java.util.Optional;
import java.util.OptionalLong;

/** The signal that a job wants so many seconds before its time limit: {@code --signal USR1@60}. */
public record WarningSignal(SignalName name, long seconds) {
  public static final String NAME = "WarningSignal";
  public static final String TIME = "WarningSignalTime";

  /** Of a job whose ad has been through {@link #fixedIn}. */
  public static Optional<WarningSignal> of(ClassAd job) {
    return job.lookup(NAME) == null
        ? Optional.empty()
        : SignalName.find(value(NAME, job).string().orElse(""))
            .map(name -> new WarningSignal(name, (long) value(TIME, job).number().orElse(0)));
  }

  /** Refuses a signal that would never come, or would come before the job could handle it. */
  public static ClassAd fixedIn(ClassAd job, boolean endsWithParent) throws InputException {
    if (job.lookup(NAME) == null) {
      return job;
    }
    Place place = Place.of("--signal");
    Value given = value(NAME, job);
    SignalName name = SignalName.parse(given.string().orElse(given.toString()), place);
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
