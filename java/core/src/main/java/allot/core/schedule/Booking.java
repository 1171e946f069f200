package allot.core.schedule;

import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.job.Origin;
import allot.core.machine.CardNames;
import allot.core.machine.CustomResource;
import allot.core.machine.Layout;
import allot.core.match.Sizing;
import allot.core.quota.Meter;
import allot.core.resource.Amounts;
import allot.core.resource.Quantities;
import allot.core.resource.Share;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import allot.core.slot.ReservedCards;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Resources that {@code allot reserve} keeps for a user or a group over a period.
 *
 * @param cards the particular ones among its GPUs, if it names any
 * @param from in seconds since 1970
 * @param to the first second at which it no longer holds
 */
public record Booking(
    long id,
    String holder,
    boolean forGroup,
    Amounts amounts,
    List<String> cards,
    long from,
    long to) {
  /** A reservation of amounts alone. */
  public Booking(long id, String holder, boolean forGroup, Amounts amounts, long from, long to) {
    this(id, holder, forGroup, amounts, List.of(), from, to);
  }

  boolean holdsAt(long moment) {
    return from <= moment && moment < to;
  }

  boolean serves(Claim claim) {
    return owner().owns(claim.job().ad());
  }

  ReservedCards.Holder owner() {
    return new ReservedCards.Holder(holder, forGroup);
  }

  Meter meter(String resource) {
    return new Meter(forGroup ? Meter.Kind.GROUP : Meter.Kind.USER, holder, resource);
  }

  /** Its cards, under the names that they have in a layout. */
  List<String> cardsIn(Layout layout) {
    return layout.gpus().stream()
        .flatMap(gpus -> cards.stream().map(card -> CardNames.current(gpus, card)))
        .toList();
  }

  /** Whether a job that is not its holder's has one of its cards. */
  boolean losesCardTo(Claim claim, Layout layout) {
    return !cards.isEmpty() && !serves(claim) && cardsHeldBy(claim, layout) > 0;
  }

  /** How many of the cards that it names a job has. */
  long cardsHeldBy(Claim claim, Layout layout) {
    Share share = CardNames.current(layout, claim.share());
    return layout.gpus().stream()
        .flatMap(gpus -> share.idsOf(gpus.name()).stream())
        .filter(cardsIn(layout)::contains)
        .count();
  }

  /**
   * What a request comes to, with the defaults that a job would get. Cards are of no use without
   * CPUs and memory, so they come with their part of those unless the request says otherwise.
   */
  public static Amounts amountsFor(ClassAd request, Allocations allocations, long now)
      throws InputException {
    Admission admission = new Admission(allocations, Origin.ANYWHERE, now);
    Sizing sizing = admission.distinctSlots().get(0).size(request, admission.allowance());
    if (sizing.fault() != null) {
      throw new InputException("the request does not come to amounts; give each as a number");
    }
    Amounts amounts = sizing.usable();
    Amounts all = allocations.machine().installed();
    for (CustomResource gpus : allocations.machine().layout().gpus()) {
      long total = Math.max(1, all.get(gpus.name()));
      long cards = Math.min(total, amounts.get(gpus.name()));
      for (String resource : List.of(Amounts.CPUS, Amounts.MEMORY)) {
        if (request.lookup(Sizing.requestFor(resource)) == null) {
          long part = all.get(resource) * cards / total;
          amounts = amounts.with(resource, Math.max(part, amounts.get(resource)));
        }
      }
    }
    return amounts;
  }

  public String contents() {
    return amounts.names().stream()
            .filter(resource -> amounts.get(resource) > 0)
            .map(resource -> Quantities.phrase(resource, amounts.get(resource)))
            .collect(Collectors.joining(", "))
        + (cards.isEmpty() ? "" : " (" + String.join(", ", cards) + ")");
  }

  public String title() {
    return "reservation " + id + " for " + (forGroup ? "group " : "user ") + holder;
  }
}
