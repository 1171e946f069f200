package allot.agent.batch;

import allot.agent.engine.Engine;
import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.batch.BatchAds;
import allot.core.batch.Segment;
import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.job.WarningSignal;
import allot.core.quota.Charges;
import allot.core.schedule.Decision;
import allot.core.schedule.DecisionEvaluator;
import allot.core.schedule.Resize;
import allot.core.schedule.SubmitRequirements;
import allot.core.submit.SubmitLimits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.regex.Pattern;

/** What {@code update} and {@code retry} change in the request of jobs that are yet to start. */
public record Revision(Engine engine, ClassAd changes, OptionalInt priority) {
  /**
   * Its group was checked against its owner's account, which an administrator is not. Its batch
   * keeps its retries.
   */
  private static final Pattern FIXED =
      Pattern.compile("(?i)acctgroup.*|accountinggroup|niceuser|jobmaxretries");

  private static final long MOST_GROWTH = 16 << 20;
  private static final long MOST_LENGTH = 2L * SubmitLimits.MAX_AD_CHARACTERS;

  /** All of them as revised, unless any could then never run. */
  List<Segment> of(List<Segment> segments) throws InputException {
    BatchAds ads = new BatchAds();
    Map<String, String> revised = new HashMap<>();
    List<Segment> result = new ArrayList<>();
    long growth = 0;
    for (Segment jobs : segments) {
      String text = changes.names().isEmpty() ? jobs.request() : revised.get(jobs.request());
      if (text == null) {
        ClassAd before =
            ads.of(jobs.part(jobs.first(), jobs.first()).in(new Segment.Status.Waiting())).build();
        text = BatchAds.requestOf(checked(new Job(jobs.first(), before, Origin.ANYWHERE)));
        revised.put(jobs.request(), text);
        growth += text.length() - jobs.request().length();
        if (growth > MOST_GROWTH || text.length() > MOST_LENGTH) {
          throw new InputException(
              "nothing was changed, since the jobs' requests would grow too long; add less, or to fewer jobs at a time");
        }
      }
      result.add(jobs.asking(text, priority.orElse(jobs.priority())));
    }
    return result;
  }

  /** One job whose attempt has been given these changes, and so needs no check. */
  Segment granted(Segment job) throws InputException {
    ClassAd before = new BatchAds().of(job.in(new Segment.Status.Waiting())).build();
    return job.asking(BatchAds.requestOf(merged(before)), job.priority());
  }

  private ClassAd merged(ClassAd before) throws InputException {
    long now = engine.clock().now();
    return Charges.withFixedLimits(
        Resize.merged(before, changes, engine.machine().settings(), now), now);
  }

  private ClassAd checked(Job before) throws InputException {
    long now = engine.clock().now();
    for (String name : changes.names()) {
      if (name.equalsIgnoreCase(BatchAds.PRIORITY)) {
        throw new InputException("a job's priority is changed with --priority");
      }
      if (FIXED.matcher(name).matches()) {
        throw new InputException("a job's " + name + " cannot change; submit it again instead");
      }
    }
    Job job = before.withAd(WarningSignal.fixedIn(merged(before.ad()), false));
    SubmitRequirements.check(job, engine.allocations(), now);
    Decision decision = new DecisionEvaluator(engine.schedulerState(), now).on(job);
    if (decision instanceof Decision.Refuse refusal) {
      throw new InputException(
          "nothing was changed, since job %s could then never run here: %s"
              .formatted(job.number(), refusal.reason()));
    }
    return job.ad();
  }
}
