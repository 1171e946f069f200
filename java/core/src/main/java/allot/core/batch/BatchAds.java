package allot.core.batch;

import allot.classad.ClassAd;
import allot.classad.SyntaxException;
import allot.core.batch.Segment.Status;
import allot.core.job.EndCause;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Makes the ads of submitted jobs. It keeps the requests that it read last, and is for one thread.
 */
public final class BatchAds {
  public static final String PRIORITY = "JobPrio";
  private static final long REMOVED = 3;
  private static final long COMPLETED = 4;
  private static final long HELD = 5;

  /** Parsed, a request can take 40 times its text. */
  private static final long MOST_KEPT_CHARACTERS = 1 << 18;

  /** What a segment or its batch keeps by itself, so that like requests have one text. */
  private static final List<String> KEPT_APART =
      List.of(
          "ClusterId",
          "QDate",
          "JobPid",
          "Cmd",
          "Args",
          PRIORITY,
          "JobMaxRetries",
          "NumJobStarts",
          "ArrayId",
          "ArrayIndex");

  private final Map<String, ClassAd> requests = new HashMap<>();
  private long keptCharacters;

  /** The text that a segment keeps of a new job's ad. */
  public static String requestOf(ClassAd job) {
    ClassAd.Builder ad = job.toBuilder();
    KEPT_APART.forEach(ad::remove);
    return ad.build().toString().intern();
  }

  /** The ad of a segment's first job. That of several has the last one's number too. */
  public ClassAd.Builder of(Segment jobs) {
    Batch batch = jobs.batch();
    ClassAd.Builder ad = parsed(jobs.request()).toBuilder();
    ad.put("ClusterId", jobs.first())
        .put("QDate", batch.submitter().date())
        .put("Cmd", batch.program())
        .put("Args", batch.arguments())
        .put(PRIORITY, (long) jobs.priority())
        .put("JobMaxRetries", (long) batch.retries())
        .put("NumJobStarts", (long) jobs.starts());
    batch.indexOf(jobs.first()).ifPresent(i -> ad.put("ArrayId", batch.id()).put("ArrayIndex", i));
    if (jobs.count() > 1) {
      ad.put("LastClusterId", jobs.last());
      batch.indexOf(jobs.last()).ifPresent(index -> ad.put("LastArrayIndex", index));
    }
    if (jobs.status() instanceof Status.Held) {
      hold(ad, "it is held; `allot release " + jobs.numbers() + "` lets it start");
    } else if (jobs.status() instanceof Status.Ended end) {
      ad.put("JobStatus", end.cause() == EndCause.CANCELLED ? REMOVED : COMPLETED)
          .put("EndCause", end.cause().word());
      if (end.exit() != null) {
        ad.put("ExitBySignal", end.exit().bySignal())
            .put(end.exit().bySignal() ? "ExitSignal" : "ExitCode", end.exit().number());
      }
    }
    return ad;
  }

  static ClassAd.Builder hold(ClassAd.Builder ad, String reason) {
    return ad.put("JobStatus", HELD).put("HoldReason", reason).put("WaitReason", reason);
  }

  private ClassAd parsed(String request) {
    if (!requests.containsKey(request)) {
      if (keptCharacters > MOST_KEPT_CHARACTERS) {
        requests.clear();
        keptCharacters = 0;
      }
      keptCharacters += request.length();
    }
    return requests.computeIfAbsent(request, BatchAds::parse);
  }

  private static ClassAd parse(String request) {
    try {
      return ClassAd.parse(request);
    } catch (SyntaxException e) {
      throw new IllegalStateException("a submitted job's ad cannot be read back", e);
    }
  }
}
