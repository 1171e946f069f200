package allot.core.htcondor;

import allot.classad.Value;
import allot.core.resource.Amounts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Chooses the partitionable slot that makes room for each wide job. Every machine plans for the
 * whole pool from the same ads and carries out its own part, so they need no leader.
 */
public final class DemandPlanner {
  /** The room that one slot keeps for one job. */
  public record Reservation(StartdSlot slot, IdleJob job, Amounts amounts) {}

  private final List<StartdSlot> slots;
  private final Map<String, List<StartdSlot>> claims;

  /** By slot, what the plan has given to jobs so far. */
  private final Map<String, Amounts> planned = new HashMap<>();

  private DemandPlanner(List<StartdSlot> ads) {
    slots =
        ads.stream()
            .filter(slot -> !slot.is("DynamicSlot") && slot.text("State").equals("Unclaimed"))
            .filter(slot -> !slot.is("Draining") && !slot.is("Offline"))
            .sorted(Comparator.comparing(StartdSlot::name))
            .toList();
    claims =
        ads.stream()
            .filter(slot -> slot.is("DynamicSlot"))
            .collect(Collectors.groupingBy(StartdSlot::parentName));
  }

  /** The widest job goes first; among equals one that has a reservation, and then the oldest. */
  public static List<Reservation> plan(List<StartdSlot> slots, List<IdleJob> jobs) {
    Map<String, String> reserved = new HashMap<>();
    Set<String> skipped = new HashSet<>();
    DemandPlanner planner = new DemandPlanner(slots);
    for (StartdSlot slot : planner.slots) {
      DemandState.jobsOf(slot).forEach(job -> reserved.putIfAbsent(job, slot.name()));
      skipped.addAll(slot.texts(DemandState.SKIPPED));
    }
    jobs.stream().filter(IdleJob::isLimited).forEach(job -> skipped.add(job.kind()));
    List<IdleJob> inOrder = new ArrayList<>(jobs);
    inOrder.removeIf(job -> skipped.contains(job.kind()));
    inOrder.sort(
        Comparator.comparingLong((IdleJob job) -> -job.cpus())
            .thenComparing(job -> !reserved.containsKey(job.id()))
            .thenComparingLong(IdleJob::queuedAt)
            .thenComparing(IdleJob::id));
    List<Reservation> plan = new ArrayList<>();
    for (IdleJob job : inOrder) {
      planner.place(job, reserved.getOrDefault(job.id(), "")).ifPresent(plan::add);
    }
    return plan;
  }

  /** A reservation stays where it is until its job has gone, so that no drain is wasted. */
  private Optional<Reservation> place(IdleJob job, String reservedOn) {
    Optional<StartdSlot> chosen =
        slots.stream()
            .filter(slot -> slot.name().equals(reservedOn) && canDrain(slot, job))
            .findFirst();
    if (chosen.isEmpty()) {
      Optional<StartdSlot> roomy = slots.stream().filter(slot -> hasRoom(slot, job)).findFirst();
      if (roomy.isPresent()) {
        // The negotiator decides who gets room that is free already.
        take(roomy.get(), job);
        return Optional.empty();
      }
      chosen =
          slots.stream()
              .filter(slot -> canDrain(slot, job))
              .max(Comparator.comparingLong(slot -> free(slot).cpus() - planned(slot).cpus()));
    }
    return chosen.map(slot -> new Reservation(slot, job, take(slot, job)));
  }

  private boolean hasRoom(StartdSlot slot, IdleJob job) {
    return fits(slot, job, free(slot));
  }

  /** Only narrower jobs give way: the negotiator shares the pool among those of one width. */
  private boolean canDrain(StartdSlot slot, IdleJob job) {
    if (!slot.is("PartitionableSlot") || slot.text(DemandState.ID).isEmpty()) {
      return false;
    }
    Amounts room = capacity(slot);
    for (StartdSlot claim : claims.getOrDefault(slot.name(), List.of())) {
      if (claim.number(Amounts.CPUS) >= job.cpus()) {
        room = room.minus(claim.amounts(""));
      }
    }
    return fits(slot, job, room);
  }

  private boolean fits(StartdSlot slot, IdleJob job, Amounts room) {
    return room.cpus() - planned(slot).cpus() >= job.cpus()
        && !slot.value("AllotReady").equals(Value.of(false))
        && room.covers(planned(slot).plus(slot.requestOf(job.ad())))
        && slot.wouldMatch(job.ad(), room);
  }

  /** The whole slot, less what allot's other jobs hold. */
  private static Amounts capacity(StartdSlot slot) {
    Amounts capacity = slot.amounts("TotalSlot");
    for (String resource : slot.resources()) {
      if (slot.ad().lookup(DemandState.CAPACITY + resource) != null) {
        capacity = capacity.withAtMost(resource, slot.number(DemandState.CAPACITY + resource));
      }
    }
    return capacity;
  }

  private static Amounts free(StartdSlot slot) {
    Amounts free = slot.amounts("");
    return free.minus(slot.amounts("TotalSlot").minus(capacity(slot)).atMost(free));
  }

  private Amounts take(StartdSlot slot, IdleJob job) {
    Amounts request = slot.is("PartitionableSlot") ? slot.requestOf(job.ad()) : slot.amounts("");
    planned.merge(slot.name(), request, Amounts::plus);
    return request;
  }

  private Amounts planned(StartdSlot slot) {
    return planned.getOrDefault(slot.name(), Amounts.NONE);
  }
}
