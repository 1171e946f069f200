package allot.agent.engine;

import allot.core.job.Job;
import allot.core.quota.Group;
import allot.core.quota.Membership;
import allot.core.quota.Quotas;
import allot.core.slot.Allocations;
import allot.linux.cgroup.Names;
import java.util.Locale;

/** The cgroups of accounting groups, as paths below the agent's root. */
public final class GroupPaths {
  private GroupPaths() {}

  /** Where a new job's slot goes. One that is outside its group's quota must not fill its cap. */
  static String of(Job job, Allocations allocations) {
    Quotas quotas = allocations.quotaUsage().quotas();
    return Membership.groupOf(job.ad())
        .filter(group -> quotas.groups().containsKey(group) && !allocations.isOutsideQuotas(job))
        .map(group -> of(group, quotas))
        .orElse(Names.UNGROUPED);
  }

  public static String of(String group, Quotas quotas) {
    int dot = group.lastIndexOf('.');
    Group configured = quotas.groups().get(group);
    String name = configured == null ? group.toLowerCase(Locale.ROOT) : configured.name();
    return (dot < 0 ? "" : of(group.substring(0, dot), quotas) + "/")
        + Names.ofGroup(name.substring(dot + 1));
  }
}
