package allot.core.machine;

import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.Text;
import allot.core.gpu.Card;
import allot.core.gpu.Cards;
import allot.core.resource.Gpus;
import allot.core.resource.Quantities;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** What is kept from jobs for a reason that NVML's probes do not give. */
public record OfflineList(List<Entry> entries) {
  public static final OfflineList EMPTY = new OfflineList(List.of());

  /** The property that holds a {@link Cause} in lower case, unless the id has also failed. */
  public static final String CAUSE = "OfflineCause";

  /** Who or what put an entry here. */
  public enum Cause {
    ADMINISTRATOR,
    XID,
    /** An Xid, after which the driver has asked for a reset, and so will tell when it is done. */
    XID_AWAITING_RESET,
    OUTSIDER;

    public boolean isXid() {
      return this == XID || this == XID_AWAITING_RESET;
    }
  }

  /**
   * One thing that can be offline.
   *
   * @param id empty for all of the resource; a card's full UUID, since its other names can change
   */
  public record Target(String resource, String id) {
    public static Target card(String uuid) {
      return new Target(Host.GPUS, uuid);
    }

    private boolean isOf(CustomResource other) {
      return resource.equalsIgnoreCase(other.name())
          || (Quantities.isGpu(resource) && Quantities.isGpu(other.name()));
    }

    /** A physical card covers its MIG instances. */
    boolean covers(CustomResource other, String otherId, Cards cards) {
      return isOf(other)
          && (id.isEmpty()
              || id.equals(otherId)
              || (Quantities.isGpu(resource)
                  && cards
                      .find(otherId, other.properties(otherId))
                      .filter(card -> id.equals(card.uuid()) || id.equals(card.board()))
                      .isPresent()));
    }

    @Override
    public String toString() {
      return id.isEmpty() ? resource : Gpus.isUuid(id) ? id : resource + "=" + id;
    }
  }

  public record Entry(Target target, Cause cause, String reason) {}

  public OfflineList {
    entries = List.copyOf(entries);
  }

  /** In place of any entry of the same target and cause. */
  public OfflineList with(Entry entry) {
    List<Entry> next = new ArrayList<>(entries);
    next.removeIf(old -> old.target.equals(entry.target) && old.cause == entry.cause);
    next.add(entry);
    return new OfflineList(next);
  }

  public OfflineList without(Predicate<Entry> gone) {
    return new OfflineList(entries.stream().filter(gone.negate()).toList());
  }

  /**
   * After these cards have raised fatal Xids, and less the cards that are seen to have been reset.
   *
   * @param xids by the UUID of the physical card
   */
  public OfflineList after(Map<String, Long> xids, Cards cards) {
    List<Entry> next = new ArrayList<>(entries);
    xids.forEach(
        (uuid, xid) -> {
          Target card = Target.card(uuid);
          if (entries.stream().noneMatch(old -> old.target.equals(card) && old.cause.isXid())) {
            String cure = "; reset it and run `allot online`, or reboot";
            next.add(new Entry(card, Cause.XID, "it raised Xid " + xid + cure));
          }
        });
    for (Card card : cards.all()) {
      Target target = Target.card(card.board());
      String fault = card.fault();
      if (fault == null && !xids.containsKey(card.board())) {
        next.removeIf(old -> old.target.equals(target) && old.cause == Cause.XID_AWAITING_RESET);
      } else if (fault != null && fault.endsWith(Card.NEEDS_RESET)) {
        next.replaceAll(
            old ->
                old.target.equals(target) && old.cause.isXid()
                    ? new Entry(target, Cause.XID_AWAITING_RESET, old.reason)
                    : old);
      }
    }
    return new OfflineList(next);
  }

  /** The layout, with each entry's reason on what it covers. */
  public Layout applyTo(Layout layout, Cards cards) {
    if (entries.isEmpty()) {
      return layout;
    }
    List<CustomResource> resources = new ArrayList<>(layout.resources());
    for (Entry entry : entries) {
      resources.replaceAll(resource -> apply(entry, resource, cards));
    }
    return new Layout(
        layout.totals(), layout.swapKib(), layout.oversubscribed(), resources, layout.slots());
  }

  private static CustomResource apply(Entry entry, CustomResource resource, Cards cards) {
    if (resource.ids().isEmpty()) {
      return entry.target.covers(resource, "", Cards.NONE)
          ? resource.withCountFault(entry.reason)
          : resource;
    }
    Map<String, ClassAd> byId = new HashMap<>(resource.propertiesById());
    for (String id : resource.ids()) {
      if (entry.target.covers(resource, id, cards)) {
        String other = resource.faultOf(id);
        String reason = other == null ? entry.reason : other + "; " + entry.reason;
        ClassAd.Builder ad = resource.properties(id).toBuilder().put(CustomResource.FAULT, reason);
        if (entry.cause.isXid()) {
          ad.remove(CAUSE);
        } else if (other == null) {
          ad.put(CAUSE, entry.cause.name().toLowerCase(Locale.ROOT));
        }
        byId.put(id, ad.build());
      }
    }
    return resource.withProperties(byId);
  }

  /** What an administrator means by a resource's name, an id, RESOURCE=ID, or a card's index. */
  public static Target find(String name, Layout layout, Cards cards) throws InputException {
    int equals = name.indexOf('=');
    String id = name.substring(equals + 1);
    Set<Target> found = new LinkedHashSet<>();
    for (CustomResource resource : layout.resources()) {
      if (resource.name().equalsIgnoreCase(name)) {
        return new Target(resource.name(), "");
      }
      if (equals < 0 || resource.name().equalsIgnoreCase(name.substring(0, equals))) {
        found.addAll(within(resource, id, Quantities.isGpu(resource.name()) ? cards : Cards.NONE));
      }
    }
    if (found.size() == 1) {
      return found.iterator().next();
    }
    String all = found.stream().map(Target::toString).collect(Collectors.joining(" or "));
    throw new InputException(
        Text.quoted(name)
            + (found.isEmpty()
                ? " is no card, id or custom resource of this machine; `allot status -l` shows them"
                : " could mean " + all + "; write one of those"));
  }

  /** What a name means among the ids of one resource. */
  public static Set<Target> within(CustomResource resource, String name, Cards cards) {
    Set<Target> found = new LinkedHashSet<>();
    for (String id : resource.ids()) {
      Card card = cards.find(id, resource.properties(id)).orElse(null);
      if (card == null) {
        if (id.equals(name) || (Quantities.isGpu(resource.name()) && id.equals("CUDA" + name))) {
          found.add(new Target(resource.name(), id));
        }
      } else if (id.equals(name) || card.isCalled(name) || cards.labelOf(card).equals(name)) {
        found.add(Target.card(card.uuid()));
      } else if (card.physical().isCalled(name)) {
        found.add(Target.card(card.board()));
      }
    }
    return found;
  }

  /** The ids of one resource that a target covers. */
  public static List<String> idsOf(Target target, CustomResource resource, Cards cards) {
    return resource.ids().stream().filter(id -> target.covers(resource, id, cards)).toList();
  }
}
