package allot.core.schedule;

import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.job.JobAds;
import allot.core.job.Origin;
import allot.core.match.Sizing;
import allot.core.quota.Group;
import allot.core.quota.Membership;
import allot.core.resource.Amounts;
import allot.core.resource.Quantities;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import java.util.stream.Collectors;

/**
 * Resources that {@code allot reserve} keeps for a user or a group over a period.
 *
 * @param from in seconds since 1970
 * @param to the first second at which it no longer holds
 */
public record Booking(
    long id, String holder, boolean forGroup, Amounts amounts, long from, long to) {

  boolean holdsAt(long moment) {
    return from <= moment && moment < to;
  }

  boolean serves(Claim claim) {
    ClassAd job = claim.job().ad();
    return forGroup
        ? Group.lineage(Membership.groupOf(job).orElse("")).stream()
            .anyMatch(holder::equalsIgnoreCase)
        : JobAds.owner(job).equals(holder);
  }

  /** What a request comes to, with the defaults that a job would get. */
  public static Amounts amountsFor(ClassAd request, Allocations allocations, long now)
      throws InputException {
    Admission admission = new Admission(allocations, Origin.ANYWHERE, now);
    Sizing sizing = admission.distinctSlots().get(0).size(request, admission.allowance());
    if (sizing.fault() != null) {
      throw new InputException("the request does not come to amounts; give each as a number");
    }
    return sizing.usable();
  }

  public String contents() {
    return amounts.names().stream()
        .filter(resource -> amounts.get(resource) > 0)
        .map(resource -> Quantities.phrase(resource, amounts.get(resource)))
        .collect(Collectors.joining(", "));
  }

  public String title() {
    return "reservation " + id + " for " + (forGroup ? "group " : "user ") + holder;
  }
}
