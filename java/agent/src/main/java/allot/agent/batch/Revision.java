package allot.agent.batch;

import allot.core.submit.SubmitLimits;
import allot.agent.engine.Engine;
import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.batch.BatchAds;
import allot.core.batch.Segment;
import allot.core.job.Origin;
import allot.core.quota.Charges;
import allot.core.schedule.Decision;
import allot.core.schedule.DecisionEvaluator;
import allot.core.schedule.Resize;
import allot.core.schedule.SubmitRequirements;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import allot.core.submit.Request;
import allot.core.job.Job;
/** What {@code update} and {@code retry} change in the request of jobs that are yet to start. */
public record Revision(Engine engine, ClassAd changes, OptionalInt priority) {
  /** Its group was checked against its owner's account, which an administrator is not. */
  private static final Pattern FIXED = Pattern.compile("(?i)acctgroup.*|accountinggroup|niceuser");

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
        ClassAd before = ads.of(jobs.part(jobs.first(), jobs.first()).in(new Segment.Status.Waiting())).build();
        text = BatchAds.requestOf(checked(new Job(jobs.first(), before, Origin.ANYWHERE)));
        revised.put(jobs.request(), text);
        growth += text.length() - jobs.request().length();
        if (growth > MOST_GROWTH || text.length() > MOST_LENGTH) {
          throw new InputException("nothing was changed, since the jobs' requests would grow too long; add less, or to fewer jobs at a time");
        }
      }
      result.add(jobs.asking(text, priority.orElse(jobs.priority())));
    }
    return result;
  }

  private ClassAd checked(Job before) throws InputException {
    long now = engine.clock().now();
    for (String name : changes.names()) {
      if (FIXED.matcher(name).matches()) {
        throw new InputException("a job's " + name + " cannot change; submit it again instead");
      }
    }
    Job job = before.withAd(Charges.withFixedLimits(Resize.merged(before.ad(), changes, engine.machine().settings(), now), now));
    SubmitRequirements.check(job, engine.allocations(), now);
    Decision decision = new DecisionEvaluator(engine.schedulerState(), now).on(job);
    if (decision instanceof Decision.Refuse refusal) {
      throw new InputException("nothing was changed, since job %s could then never run here: %s".formatted(job.number(), refusal.reason()));
    }
    return job.ad();
  }
}
