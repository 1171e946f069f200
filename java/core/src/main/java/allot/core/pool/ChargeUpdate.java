package allot.core.pool;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The one transaction that brings a machine's holdings in etcd up to date with its allocations, and
 * grants those of its requests that fit. Grants, releases and reconciliation all use it.
 *
 * <p>It holds only while the holdings are as the view has them. So one whose outcome was never
 * learnt is seen in the next view or can no longer succeed, and nothing is counted twice.
 *
 * @param transaction null if etcd already has what it should
 * @param granted the asks that may start, once the transaction has succeeded
 * @param refused the asks that do not fit, whatever becomes of it
 * @param urgent whether anything waits for it; charges on meters with no cap can gather first
 */
public record ChargeUpdate(
    @Nullable Transaction transaction, List<Long> granted, List<Long> refused, boolean urgent) {

  /** etcd takes 128 conditions in a transaction, and a guard needs two. */
  static final int MOST_GUARDS = 60;

  /**
   * Computes the update.
   *
   * @param answered earlier answers that the local state does not show yet: true for a grant
   */
  public static ChargeUpdate of(
      PoolView view,
      Member self,
      LocalState local,
      RemoteState remote,
      Map<Long, Boolean> answered) {
    return new Builder(view, self, local, remote).build(answered);
  }

  private static final class Builder {
    private final PoolView view;
    private final Member self;
    private final LocalState local;
    private final RemoteState remote;
    private final Holdings stored;
    private final Map<String, Long> charged;

    /** The meters of this update's grants, and of those that the local state does not show yet. */
    private final Set<String> served = new HashSet<>();

    private final Set<String> asked = new HashSet<>();

    Builder(PoolView view, Member self, LocalState local, RemoteState remote) {
      this.view = view;
      this.self = self;
      this.local = local;
      this.remote = remote;
      this.stored = view.holdingsOf(self.name());
      this.charged = new HashMap<>(local.held());
    }

    ChargeUpdate build(Map<Long, Boolean> answered) {
      for (LocalState.Ask ask : local.asks()) {
        if (answered.getOrDefault(ask.id(), false)) {
          charge(ask);
        }
      }
      List<Long> granted = new ArrayList<>();
      List<Long> refused = new ArrayList<>();
      for (LocalState.Ask ask : local.asks()) {
        int rises = rises().size();
        if (answered.containsKey(ask.id())) {
          continue;
        }
        if (!ask.charges().entrySet().stream().allMatch(this::fits)) {
          refused.add(ask.id());
        } else if (rises == 0 || rises + ask.charges().size() <= MOST_GUARDS) {
          charge(ask);
          asked.addAll(ask.charges().keySet());
          granted.add(ask.id());
        }
      }
      List<String> rises = rises();
      // The rest are for the next transaction. No ask has been granted if there are any.
      rises.stream().skip(MOST_GUARDS).forEach(meter -> charged.put(meter, stored.chargeOf(meter)));
      charged.values().removeIf(amount -> amount == 0);
      Holdings next =
          new Holdings(
              self.identity(), Holdings.PROTOCOL, local.weight(), charged, caps(), wants());
      boolean announced = view.presenceOf(self.name()).equals(Optional.of(self.presence()));
      if (announced && granted.isEmpty() && next.equals(stored)) {
        return new ChargeUpdate(null, granted, refused, false);
      }
      boolean urgent = !announced || !granted.isEmpty() || !capped(next).equals(capped(stored));
      return new ChargeUpdate(transaction(next, announced), granted, refused, urgent);
    }

    private void charge(LocalState.Ask ask) {
      ask.charges().forEach((meter, amount) -> charged.merge(meter, amount, Long::sum));
      served.addAll(ask.charges().keySet());
    }

    private boolean fits(Map.Entry<String, Long> charge) {
      return charge.getValue() == 0 || charge.getValue() <= roomIn(charge.getKey());
    }

    private long roomIn(String meter) {
      return capOf(meter) - remote.takenOf(meter) - charged.getOrDefault(meter, 0L);
    }

    private long capOf(String meter) {
      return local.lowestCap(meter, remote.caps());
    }

    private boolean isCapped(String meter) {
      return capOf(meter) != Long.MAX_VALUE;
    }

    private long riseIn(String meter) {
      return charged.getOrDefault(meter, 0L) - stored.chargeOf(meter);
    }

    private List<String> rises() {
      return charged.keySet().stream()
          .filter(meter -> riseIn(meter) > 0 && isCapped(meter))
          .sorted()
          .toList();
    }

    private Holdings capped(Holdings all) {
      Map<String, Long> charges = new HashMap<>(all.charged());
      charges.keySet().removeIf(meter -> !isCapped(meter));
      return new Holdings(
          all.identity(), all.protocol(), all.weight(), charges, all.caps(), all.wants());
    }

    /** Protocol 1 knows no defaults, so they are spelt out for the meters that are in use. */
    private Map<String, Long> caps() {
      Set<String> meters = new HashSet<>(local.configured());
      meters.addAll(charged.keySet());
      Map<String, Long> caps = new HashMap<>();
      for (String meter : meters) {
        local.ownCap().apply(meter).ifPresent(cap -> caps.put(meter, cap));
      }
      for (String meter : remote.charged().keySet()) {
        OptionalLong own = local.ownCap().apply(meter);
        if (own.isPresent() && !caps.containsKey(meter) && isLaxElsewhere(meter, own.getAsLong())) {
          caps.put(meter, own.getAsLong());
        }
      }
      return caps;
    }

    private boolean isLaxElsewhere(String meter, long cap) {
      return view.holdings().entrySet().stream()
          .filter(entry -> !entry.getKey().equals(self.name()))
          .map(Map.Entry::getValue)
          .anyMatch(
              theirs ->
                  theirs.chargeOf(meter) > 0
                      && theirs.caps().getOrDefault(meter, Long.MAX_VALUE) > cap);
    }

    /**
     * A machine keeps its place in a quota's queue until it is served, and then goes to the back.
     */
    private Map<String, Holdings.Want> wants() {
      Map<String, Holdings.Want> wants = new HashMap<>();
      for (Map.Entry<String, Long> wanted : local.wanted().entrySet()) {
        String meter = wanted.getKey();
        Holdings.Want earlier = stored.wants().get(meter);
        if (!served.contains(meter) && (earlier != null || wanted.getValue() > roomIn(meter))) {
          long ticket = earlier == null ? view.revision() : earlier.ticket();
          wants.put(meter, new Holdings.Want(wanted.getValue(), ticket));
        }
      }
      return wants;
    }

    private Transaction transaction(Holdings next, boolean announced) {
      EtcdKeys keys = view.keys();
      String key = keys.holdings(self.name());
      List<Transaction.Condition> conditions = new ArrayList<>();
      List<Transaction.Change> changes = new ArrayList<>();
      conditions.add(new Transaction.Unchanged(key, view.writtenAt(self.name())));
      changes.add(Transaction.Change.put(key, next.text()));
      if (!announced) {
        changes.add(
            new Transaction.Change(keys.presence(self.name()), self.presence(), self.lease()));
      }
      for (String meter : rises()) {
        // A job that is running already is counted whether or not it fits.
        long room = asked.contains(meter) ? Math.max(0, roomIn(meter)) : Long.MAX_VALUE;
        Transaction pass =
            view.guardOf(meter)
                .pass(keys.guard(meter), riseIn(meter), room, self.name(), view.revision());
        conditions.addAll(pass.conditions());
        changes.addAll(pass.changes());
      }
      return new Transaction(conditions, changes);
    }
  }
}
