package allot.core.job;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Value;
import allot.core.InputException;
import allot.core.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.Set;

/** The attributes of a job that the agent vouches for, and so keeps out of a request's reach. */
public final class JobAds {
  public static final String MAX_RUNTIME = "MaxRuntime";
  public static final String OOM_KILLS_WHOLE_JOB = "OomKillsWholeJob";

  public static final String SUSPENDED_SECONDS = "CumulativeSuspensionTime";

  /** The {@code JobStatus} of a job that holds its slot and stands still. */
  public static final long SUSPENDED = 7;

  /** Of a submitted job: the number behind which it stands in the queue, if not its own. */
  public static final String QUEUE_PLACE = "QueuePlace";

  /** Of a submitted job: since when only the scheduler has kept it waiting. */
  public static final String ELIGIBLE_DATE = "EligibleDate";

  private static final long VANILLA = 5;
  private static final long WAITING = 1;
  private static final long RUNNING = 2;

  /** A century: far beyond real use, and far from overflowing a count of nanoseconds. */
  private static final long LONGEST_RUNTIME_SECONDS = 100L * 365 * 86_400;

  private static final Set<String> FACTS =
      Set.of(
          "owner",
          "user",
          "osuser",
          "clusterid",
          "procid",
          "jobpid",
          "qdate",
          "queueplace",
          "eligibledate",
          "numjobstarts",
          "arrayid",
          "arrayindex",
          "lastclusterid",
          "lastarrayindex",
          "holdreason",
          "jobstatus",
          "jobstate",
          "jobuniverse",
          "waitreason",
          "waitedfor",
          "suspendreason",
          "totalsuspensions",
          "cumulativesuspensiontime",
          "memoryceiling",
          "averagememoryusage",
          "updatedate",
          "stopdate",
          "stopreason",
          "expectedstart",
          "hasreservation",
          "enclosingslot",
          "cpuspercore",
          "remotehost",
          "jobstartdate",
          "jobcurrentstartdate",
          "memoryusage",
          "residentsetsize",
          "imagesize",
          "diskusage",
          "cpususage",
          "remoteusercpu",
          "numpids",
          "gpususage",
          "gpusaverageusage",
          "gpusmemoryusage",
          "gpusmemoryinuse",
          "gpusidleseconds",
          "currenttime");

  /** Who is calling, as the kernel tells it. */
  public record Caller(String owner, String host, int pid, List<String> command) {}

  private JobAds() {}

  public static boolean isFact(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    return FACTS.contains(lower) || lower.startsWith("htcondor");
  }

  /** The attributes that a request tried to set and may not. */
  public static List<String> forgedFacts(ClassAd request) {
    List<String> forged = new ArrayList<>(0);
    for (String name : request.names()) {
      if (isFact(name)) {
        forged.add(name);
      }
    }
    return forged;
  }

  /** The ad of a new job: its request, with the facts in place of any that it claimed. */
  public static ClassAd submitted(ClassAd request, long number, Caller caller, long now) {
    ClassAd.Builder ad = request.toBuilder();
    for (String forged : forgedFacts(request)) {
      ad.remove(forged);
    }
    ad.put("MyType", "Job")
        .put("ClusterId", number)
        .put("ProcId", 0L)
        .put("Owner", caller.owner())
        .put("User", caller.owner() + "@" + caller.host())
        .put("JobPid", (long) caller.pid())
        .put("JobUniverse", VANILLA)
        .put("QDate", now)
        .put("JobStatus", WAITING);
    return putCommand(ad, caller.command()).build();
  }

  public static ClassAd.Builder putCommand(ClassAd.Builder ad, List<String> command) {
    return command.isEmpty()
        ? ad
        : ad.put("Cmd", command.get(0))
            .put("Args", String.join(" ", command.subList(1, command.size())));
  }

  public static ClassAd.Builder started(ClassAd ad, String slotAtHost, long startedAt) {
    return ad.overlay()
        .put("JobStatus", RUNNING)
        .put("JobState", "Running")
        .put("RemoteHost", slotAtHost)
        .put("JobStartDate", startedAt)
        .put("JobCurrentStartDate", startedAt);
  }

  /**
   * Works out the attributes that say how the job is held, and fixes them in its ad, so that
   * neither the clock nor a new configuration changes them later.
   */
  public static ClassAd withLimits(
      ClassAd ad, OptionalLong defaultMaxRuntime, boolean defaultOomKillsWholeJob, long now)
      throws InputException {
    ClassAd.Builder fixed = ad.toBuilder();
    if (ad.lookup(MAX_RUNTIME) != null) {
      fixed.put(MAX_RUNTIME, seconds(Evaluator.attribute(MAX_RUNTIME, ad, ClassAd.EMPTY, now)));
    } else if (defaultMaxRuntime.isPresent()) {
      fixed.put(MAX_RUNTIME, Math.min(defaultMaxRuntime.getAsLong(), LONGEST_RUNTIME_SECONDS));
    }
    for (String flag : List.of(WholeCores.ATTRIBUTE, Preemptible.ATTRIBUTE)) {
      if (ad.lookup(flag) != null) {
        fixed.put(flag, truth(flag, ad, now));
      }
    }
    boolean whole =
        ad.lookup(OOM_KILLS_WHOLE_JOB) == null
            ? defaultOomKillsWholeJob
            : truth(OOM_KILLS_WHOLE_JOB, ad, now);
    return fixed.put(OOM_KILLS_WHOLE_JOB, whole).build();
  }

  static boolean truth(String name, ClassAd ad, long now) throws InputException {
    Value value = Evaluator.attribute(name, ad, ClassAd.EMPTY, now);
    if (!(value instanceof Value.Bool) && value.number().isEmpty()) {
      throw notA(name, value, "true or false");
    }
    return value.isTrue();
  }

  private static long seconds(Value value) throws InputException {
    OptionalDouble seconds = value.number();
    if (seconds.isEmpty() || !(seconds.getAsDouble() > 0)) {
      throw notA(MAX_RUNTIME, value, "a positive number of seconds, or use -t as in -t 15m");
    }
    return Math.min((long) Math.ceil(seconds.getAsDouble()), LONGEST_RUNTIME_SECONDS);
  }

  private static InputException notA(String name, Value value, String cure) {
    return new InputException(
        "+" + name + " comes to " + Text.printable(value.toString()) + "; make it " + cure);
  }

  public static OptionalLong maxRuntimeSeconds(ClassAd ad) {
    return Evaluator.attribute(MAX_RUNTIME, ad, ClassAd.EMPTY, 0) instanceof Value.Int seconds
        ? OptionalLong.of(seconds.value())
        : OptionalLong.empty();
  }

  public static boolean oomKillsWholeJob(ClassAd ad) {
    return Evaluator.attribute(OOM_KILLS_WHOLE_JOB, ad, ClassAd.EMPTY, 0).isTrue();
  }

  public static long queuedAt(ClassAd ad) {
    return (long) Evaluator.attribute("QDate", ad, ClassAd.EMPTY, 0).number().orElse(0);
  }

  public static String owner(ClassAd ad) {
    return Evaluator.attribute("Owner", ad, ClassAd.EMPTY, 0).string().orElse("");
  }
}
