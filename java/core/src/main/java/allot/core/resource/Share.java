package allot.core.resource;

import allot.core.ByName;
import allot.core.topology.CpuSet;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * A part of the machine: how much of each resource, and which CPUs and ids make it up. The machine,
 * a slot and a sub-slot are all shares.
 *
 * @param amounts in which an id counts as 1 even if the share has only a fraction of it
 * @param ids the members of each resource that has ids, by the resource's name in any letter case
 * @param parts in thousandths, for the members that the share has only a fraction of
 */
public record Share(
    Amounts amounts, CpuSet cpus, Map<String, List<String>> ids, Map<Member, Long> parts) {
  public static final Share NONE = new Share(Amounts.NONE, CpuSet.EMPTY, Map.of());

  /** The thousandths in one of anything. */
  public static final long WHOLE = 1000;

  /** One id of one resource. */
  public record Member(String resource, String id) {
    public Member {
      resource = resource.toLowerCase(Locale.ROOT);
    }
  }

  public Share {
    Map<String, List<String>> named = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Map.Entry<String, List<String>> entry : ids.entrySet()) {
      if (!entry.getValue().isEmpty()) {
        named.put(entry.getKey(), List.copyOf(entry.getValue()));
      }
    }
    ids = Collections.unmodifiableMap(named);
    parts = Map.copyOf(parts);
  }

  /** A share with no fractions. */
  public Share(Amounts amounts, CpuSet cpus, Map<String, List<String>> ids) {
    this(amounts, cpus, ids, Map.of());
  }

  /** These members of one resource, and nothing else. */
  public static Share of(String resource, List<String> members) {
    return new Share(
        Amounts.NONE.with(resource, members.size()), CpuSet.EMPTY, Map.of(resource, members));
  }

  public List<String> idsOf(String resource) {
    return ids.getOrDefault(resource, List.of());
  }

  /** The amount in thousandths of its unit, which is how quotas and reservations count. */
  public long thousandthsOf(String resource) {
    long sum = amounts.get(resource) * WHOLE;
    for (Map.Entry<Member, Long> part : parts.entrySet()) {
      if (part.getKey().resource().equalsIgnoreCase(resource)) {
        sum -= WHOLE - part.getValue();
      }
    }
    return Math.max(0, sum);
  }

  /** How much of one member is here: over {@link #WHOLE} if a site lists it twice. */
  public long thousandthsOf(String resource, String id) {
    long copies = Collections.frequency(idsOf(resource), id);
    return copies == 0
        ? 0
        : (copies - 1) * WHOLE + parts.getOrDefault(new Member(resource, id), WHOLE);
  }

  /** The members that are here whole. */
  public List<String> wholeIdsOf(String resource) {
    List<String> whole = new ArrayList<>(idsOf(resource));
    for (Member member : parts.keySet()) {
      if (member.resource().equalsIgnoreCase(resource)) {
        whole.remove(member.id());
      }
    }
    return whole;
  }

  public Share withAmounts(Amounts other) {
    return new Share(other, cpus, ids, parts);
  }

  public Share withCpus(CpuSet other) {
    return new Share(amounts, other, ids, parts);
  }

  /** With only those members of a resource, and no more of it than there are of them. */
  public Share keeping(String resource, List<String> members) {
    Map<String, List<String>> named = ByName.mutableCopyOf(ids);
    named.put(resource, members);
    Map<Member, Long> kept = new HashMap<>(parts);
    kept.keySet()
        .removeIf(
            part -> part.resource().equalsIgnoreCase(resource) && !members.contains(part.id()));
    return new Share(amounts.withAtMost(resource, members.size()), cpus, named, kept);
  }

  /** With exactly this much of one member. */
  public Share with(String resource, String id, long thousandths) {
    List<String> members = new ArrayList<>(idsOf(resource));
    long more = (thousandths + WHOLE - 1) / WHOLE - Collections.frequency(members, id);
    for (long n = more; n < 0; n++) {
      members.remove(id);
    }
    members.addAll(Collections.nCopies((int) Math.max(0, more), id));
    Map<String, List<String>> named = ByName.mutableCopyOf(ids);
    named.put(resource, members);
    Map<Member, Long> changed = new HashMap<>(parts);
    changed.remove(new Member(resource, id));
    if (thousandths % WHOLE != 0) {
      changed.put(new Member(resource, id), thousandths % WHOLE);
    }
    return new Share(
        amounts.with(resource, Math.max(0, amounts.get(resource) + more)), cpus, named, changed);
  }

  public Share plus(Share other) {
    Map<String, List<String>> both = ByName.mutableCopyOf(ids);
    for (Map.Entry<String, List<String>> entry : other.ids.entrySet()) {
      List<String> members = new ArrayList<>(idsOf(entry.getKey()));
      members.addAll(entry.getValue());
      both.put(entry.getKey(), members);
    }
    return settle(new Share(amounts.plus(other.amounts), cpus.union(other.cpus), both), other, 1);
  }

  /** Taking a member that is not here, such as a card that has failed, leaves the others. */
  public Share minus(Share other) {
    Map<String, List<String>> left = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Amounts taken = other.amounts;
    for (Map.Entry<String, List<String>> entry : ids.entrySet()) {
      String resource = entry.getKey();
      List<String> members = new ArrayList<>(entry.getValue());
      // One at a time: a site lists an id twice to let two jobs hold it.
      for (String id : other.idsOf(resource)) {
        if (!members.remove(id)) {
          taken = taken.with(resource, Math.max(0, taken.get(resource) - 1));
        }
      }
      left.put(resource, members);
    }
    return settle(new Share(amounts.minus(taken), cpus.minus(other.cpus), left), other, -1);
  }

  /** Corrects a sum or a difference in which parts have been counted as whole members. */
  private Share settle(Share rough, Share other, int sign) {
    if (parts.isEmpty() && other.parts.isEmpty()) {
      return rough;
    }
    Share exact = rough;
    for (Share side : List.of(this, other)) {
      for (Map.Entry<String, List<String>> named : side.ids.entrySet()) {
        String resource = named.getKey();
        for (String id : named.getValue()) {
          if (side.parts.containsKey(new Member(resource, id))) {
            long amount = thousandthsOf(resource, id) + sign * other.thousandthsOf(resource, id);
            exact = exact.with(resource, id, Math.max(0, amount));
          }
        }
      }
    }
    return exact;
  }

  /** With no more of any member than the limit has of it. */
  public Share membersWithin(Share limit) {
    Share cut = this;
    for (Map.Entry<String, List<String>> named : ids.entrySet()) {
      String resource = named.getKey();
      List<String> allowed = new ArrayList<>(limit.idsOf(resource));
      List<String> members = new ArrayList<>(named.getValue());
      members.removeIf(id -> !allowed.remove(id));
      cut = cut.keeping(resource, members);
      for (String id : members) {
        if (!parts.isEmpty() || !limit.parts.isEmpty()) {
          long least = Math.min(thousandthsOf(resource, id), limit.thousandthsOf(resource, id));
          cut = cut.with(resource, id, least);
        }
      }
    }
    return cut;
  }
}
