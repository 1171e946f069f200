package allot.core.htcondor;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Value;

/**
 * A job that waits in one of HTCondor's queues.
 *
 * @param kind its submitter and width, which it shares with the jobs that the negotiator is likely
 *     to treat alike
 * @param isLimited whether the negotiator last refused it for a limit or a quota
 */
public record IdleJob(
    String id, long cpus, long queuedAt, String kind, boolean isLimited, ClassAd ad) {
  public static IdleJob of(ClassAd ad, long now) {
    long cpus = (long) Math.ceil(value(ad, "RequestCpus", now).number().orElse(1));
    String submitter = text(ad, "AccountingGroup", now) + "/" + text(ad, "User", now);
    String refusal = text(ad, "LastRejMatchReason", now);
    return new IdleJob(
        text(ad, "GlobalJobId", now),
        cpus,
        (long) value(ad, "QDate", now).number().orElse(0),
        submitter + "/" + cpus,
        refusal.contains("concurrency limit") || refusal.contains("group quota"),
        ad);
  }

  private static String text(ClassAd ad, String name, long now) {
    return value(ad, name, now).string().orElse("");
  }

  private static Value value(ClassAd ad, String name, long now) {
    return Evaluator.attribute(name, ad, ClassAd.EMPTY, now);
  }
}
