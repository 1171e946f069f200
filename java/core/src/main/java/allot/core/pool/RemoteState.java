package allot.core.pool;

import allot.core.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The rest of the pool, as one machine sees it. A silent machine's charges, caps and weight all
 * count, but it has no place in any line, and nor has a job that cannot fit until it returns.
 *
 * @param promised what machines that are ahead of this one in line are waiting for
 * @param caps the lowest of the other machines'
 * @param upgraded whether every machine follows {@link Holdings#PROTOCOL}
 * @param fault why the charges cannot be trusted, if they cannot
 */
public record RemoteState(
    Map<String, Long> charged,
    Map<String, Long> promised,
    Map<String, Long> caps,
    long weight,
    List<Disagreement> disagreements,
    List<String> silent,
    boolean upgraded,
    @Nullable String fault) {

  public static final RemoteState NONE =
      new RemoteState(Map.of(), Map.of(), Map.of(), 0, List.of(), List.of(), false, null);

  /** One of the machines whose cap on a meter is not this machine's. */
  public record Disagreement(String meter, OptionalLong here, String machine, OptionalLong there) {}

  public static RemoteState of(PoolView view, String self, LocalState local) {
    Map<String, Long> charged = new HashMap<>();
    List<Map<String, Long>> tables = new ArrayList<>();
    List<String> silent = new ArrayList<>();
    Map<String, Long> frozen = new HashMap<>();
    for (Map.Entry<String, Holdings> entry : view.holdings().entrySet()) {
      String machine = entry.getKey();
      Holdings theirs = entry.getValue();
      if (machine.equals(self)) {
        continue;
      }
      theirs.charged().forEach((meter, amount) -> charged.merge(meter, amount, Long::sum));
      tables.add(theirs.caps());
      if (!view.isPresent(machine)) {
        silent.add(machine);
        theirs.charged().forEach((meter, amount) -> frozen.merge(meter, amount, Long::sum));
      }
    }
    Map<String, Long> caps = Caps.lowest(tables);
    ToLongFunction<String> attainable =
        meter -> local.lowestCap(meter, caps) - frozen.getOrDefault(meter, 0L);
    return new RemoteState(
        charged,
        promised(view, self, attainable),
        caps,
        view.weightBeside(self),
        disagreements(view, self, local, caps.keySet()),
        silent,
        view.isUpgraded(),
        faultIn(view, self));
  }

  /** With these caps as well. */
  public RemoteState under(Map<String, Long> more) {
    Map<String, Long> all = Caps.lowest(List.of(caps, more));
    return new RemoteState(charged, promised, all, weight, disagreements, silent, upgraded, fault);
  }

  private static Map<String, Long> promised(
      PoolView view, String self, ToLongFunction<String> attainable) {
    Map<String, Long> promised = new HashMap<>();
    Map<String, Holdings.Want> ownWants = view.holdingsOf(self).wants();
    for (Map.Entry<String, Holdings> entry : view.holdings().entrySet()) {
      String machine = entry.getKey();
      if (machine.equals(self) || !view.isPresent(machine)) {
        continue;
      }
      for (Map.Entry<String, Holdings.Want> wanted : entry.getValue().wants().entrySet()) {
        String meter = wanted.getKey();
        Holdings.Want want = wanted.getValue();
        if (isAhead(want, machine, ownWants.get(meter), self)
            && want.amount() <= attainable.applyAsLong(meter)) {
          promised.merge(meter, want.amount(), Long::sum);
        }
      }
    }
    return promised;
  }

  private static boolean isAhead(
      Holdings.Want theirs, String machine, Holdings.@Nullable Want ours, String self) {
    return ours == null
        || theirs.ticket() < ours.ticket()
        || (theirs.ticket() == ours.ticket() && machine.compareTo(self) < 0);
  }

  /** A machine of protocol 1 publishes a default only for the meters that are in use. */
  private static List<Disagreement> disagreements(
      PoolView view, String self, LocalState local, Set<String> cappedElsewhere) {
    SortedSet<String> meters = new TreeSet<>(cappedElsewhere);
    meters.addAll(view.holdingsOf(self).caps().keySet());
    List<Disagreement> found = new ArrayList<>();
    for (String meter : meters) {
      OptionalLong here = local.ownCap().apply(meter);
      boolean configured = local.configured().contains(meter);
      boolean isDefault = Caps.isDefault(meter);
      Disagreement lowest = null;
      for (Map.Entry<String, Holdings> entry : view.holdings().entrySet()) {
        Long cap = entry.getValue().caps().get(meter);
        OptionalLong there = cap == null ? OptionalLong.empty() : OptionalLong.of(cap);
        boolean stated =
            cap != null
                || (configured && (!isDefault || entry.getValue().protocol() > 1))
                || entry.getValue().chargeOf(meter) > 0;
        if (stated
            && !there.equals(here)
            && !entry.getKey().equals(self)
            && (lowest == null
                || there.orElse(Long.MAX_VALUE) < lowest.there().orElse(Long.MAX_VALUE))) {
          lowest = new Disagreement(meter, here, entry.getKey(), there);
        }
      }
      if (lowest != null) {
        found.add(lowest);
      }
    }
    return found;
  }

  private static @Nullable String faultIn(PoolView view, String self) {
    for (Map.Entry<String, String> entry : view.unreadable().entrySet()) {
      if (!entry.getKey().equals(self)) {
        return "what %s holds cannot be read, since %s; "
                .formatted(Text.printable(entry.getKey()), entry.getValue())
            + "upgrade allot here, or stop that agent and `allot forget` it";
      }
    }
    return null;
  }

  /** What this machine must leave to the others. */
  public long takenOf(String meter) {
    return charged.getOrDefault(meter, 0L) + promised.getOrDefault(meter, 0L);
  }
}
