package allot.core.quota;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Value;
import allot.core.InputException;
import allot.core.Text;
import allot.core.config.Words;
import allot.core.job.JobAds;
import allot.core.resource.Share;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** What one job is charged, in thousandths. */
public final class Charges {
  public static final String LIMITS = "ConcurrencyLimits";
  static final int MAX_LIMITS = 32;
  private static final int MAX_NAME = 200;

  /** Far above any real amount, and far from overflowing a sum. */
  private static final double LARGEST = 1e12;

  private Charges() {}

  public static long thousandths(double amount) {
    return Math.round(Math.min(amount, LARGEST) * Meter.UNIT);
  }

  /** For a job outside any other: every resource to its user and its groups, and its limits. */
  public static SortedMap<Meter, Long> of(ClassAd job, Share share, long weight) {
    SortedMap<Meter, Long> charges = limitsOf(job);
    charge(Meter.Kind.USER, JobAds.owner(job), share, weight, charges);
    for (String group : Group.lineage(Membership.groupOf(job).orElse(""))) {
      charge(Meter.Kind.GROUP, group, share, weight, charges);
    }
    return charges;
  }

  private static void charge(
      Meter.Kind kind, String holder, Share share, long weight, Map<Meter, Long> charges) {
    charges.put(new Meter(kind, holder, Meter.WEIGHT), weight);
    for (String resource : share.amounts().names()) {
      charges.put(new Meter(kind, holder, resource), share.thousandthsOf(resource));
    }
    charges.values().removeIf(amount -> amount == 0);
  }

  /** As in HTCondor, an amount that is missing, unreadable or not positive is 1. */
  public static SortedMap<Meter, Long> limitsOf(ClassAd job) {
    SortedMap<Meter, Long> charges = new TreeMap<>();
    if (job.lookup(LIMITS) != null) {
      String list = Evaluator.attribute(LIMITS, job, ClassAd.EMPTY, 0).string().orElse("");
      for (String limit : Words.list(list.toLowerCase(Locale.ROOT))) {
        String[] parts = limit.split(":", 2);
        boolean given = parts.length == 2 && parts[1].matches("\\d{1,12}(\\.\\d*)?|\\.\\d+");
        double amount = given ? Double.parseDouble(parts[1]) : 0;
        charges.merge(
            new Meter(Meter.Kind.LIMIT, parts[0], Meter.COUNT),
            amount > 0 ? Math.max(1, thousandths(amount)) : Meter.UNIT,
            Long::sum);
      }
    }
    return charges;
  }

  /** Works out a request's concurrency limits once, so that its charges cannot change. */
  public static ClassAd withFixedLimits(ClassAd job, long now) throws InputException {
    if (job.lookup(LIMITS) == null) {
      return job;
    }
    Value value = Evaluator.attribute(LIMITS, job, ClassAd.EMPTY, now);
    ClassAd fixed = job.toBuilder().put(LIMITS, value).build();
    Set<Meter> limits = limitsOf(fixed).keySet();
    if (value.string().isEmpty()
        || limits.size() > MAX_LIMITS
        || !limits.stream().allMatch(limit -> isLimitName(limit.holder()))) {
      throw new InputException(
          ("the concurrency limits come to %s; make them a string of at most %s names, such as"
                  + " \"matlab, db:2\", that depends on the job alone")
              .formatted(Text.quoted(value.toString()), MAX_LIMITS));
    }
    return fixed;
  }

  public static boolean isLimitName(String name) {
    return name.length() <= MAX_NAME && name.matches("\\w+(\\.\\w+)?");
  }
}
