package allot.core.schedule;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.core.Text;
import allot.core.config.Words;
import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.quota.Group;
import allot.core.quota.Membership;
import allot.core.quota.Quotas;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import allot.core.slot.SlotAds;
import java.util.Optional;

/** Finds why a job that was accepted earlier cannot run under the present configuration. */
final class Eligibility {
  private static final String REQUEST = "Request";

  private Eligibility() {}

  static Optional<String> whyNot(Job job, Allocations allocations) {
    Quotas quotas = allocations.quotaUsage().quotas();
    String group = Membership.groupOf(job.ad()).orElse(Group.NICE);
    if (!group.equals(Group.NICE)
        && !quotas.groups().containsKey(group)
        && !(job.origin() instanceof Origin.InsideJob)) {
      return Optional.of(Membership.unknown(group, quotas));
    }
    for (String name : job.ad().names()) {
      if (name.length() > REQUEST.length() && Words.startsWithIgnoreCase(name, REQUEST)) {
        String resource = name.substring(REQUEST.length());
        if (allocations.machine().resources().stream().noneMatch(resource::equalsIgnoreCase)
            && Evaluator.attribute(name, job.ad(), ClassAd.EMPTY, 0).isTrue()) {
          return Optional.of("this machine has no resource " + Text.quoted(resource));
        }
      }
    }
    return Optional.empty();
  }

  /** The launch would refuse such a claim, which must not cost a waiting job its place. */
  static Optional<String> whyNot(Claim claim, SchedulerState state) {
    return state.backlog().has(claim.job().number())
            && SlotAds.maxProcesses(state.allocations().machine(), claim) < 1
        ? Optional.of("JOB_MAX_PROCESSES does not come to a positive number for its slot")
        : Optional.empty();
  }
}
