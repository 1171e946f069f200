package allot.core.match;

import allot.classad.Allowance;
import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.core.gpu.Card;
import allot.core.gpu.GpuPlacement;
import allot.core.gpu.GpuShares;
import allot.core.job.WholeCores;
import allot.core.machine.CustomResource;
import allot.core.resource.Amounts;
import allot.core.resource.Quantities;
import allot.core.resource.Share;
import allot.core.slot.Machine;
import allot.core.slot.Offer;
import allot.core.topology.CpuSet;
import allot.core.topology.Placement;
import allot.core.topology.Topology;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Picks the CPUs and the ids for one sized job out of what a slot has free. */
record Carver(Machine machine, Offer offer, Sizing sizing, Amounts wanted) {

  /** What is free, less the threads and ids that are of no use to the job. */
  Share acceptable(Allowance steps) {
    Share free = offer.free();
    if (WholeCores.appliesTo(sizing.ad()) && !offer.cpusShared()) {
      CpuSet cpus = machine.host().topology().wholeCoresIn(free.cpus());
      free = free.withCpus(cpus).withAmounts(free.amounts().withAtMost(Amounts.CPUS, cpus.size()));
    }
    for (CustomResource resource : machine.layout().resources()) {
      String name = resource.name();
      if (wanted.get(name) == 0) {
        continue;
      }
      boolean divisible = wanted.get(name) == 1 && Quantities.isGpu(name);
      List<String> ids = divisible ? new ArrayList<>(free.idsOf(name)) : free.wholeIdsOf(name);
      if (divisible) {
        ids.removeIf(
            id -> Math.min(Share.WHOLE, offer.free().thousandthsOf(name, id)) < partOf(name, id));
      }
      Expr test = sizing.ad().lookup("Require" + name);
      if (test != null) {
        ids.removeIf(id -> !steps.evaluate(test, device(resource, id), sizing.ad()).isTrue());
      }
      if (wanted.get(name) > 1
          && Quantities.isGpu(name)
          && !asksForMig(test)
          && offer.kind() == Offer.Kind.PARTITIONABLE) {
        // A CUDA program sees only the first of several instances.
        ids.removeIf(id -> Card.isMig(id, resource.properties(id)));
      }
      boolean bySize = divisible && GpuShares.memoryWanted(sizing.ad()) > 0;
      if (test != null || bySize || ids.size() < free.idsOf(name).size()) {
        free = free.keeping(name, ids);
      }
    }
    return free;
  }

  private static boolean asksForMig(@Nullable Expr test) {
    return test != null && test.toString().toLowerCase(Locale.ROOT).contains("mig");
  }

  /** A share of a card has that share of its memory. */
  private ClassAd device(CustomResource resource, String id) {
    ClassAd.Builder device = resource.properties(id).overlay().put("Id", id);
    long part = partOf(resource.name(), id);
    long memory = part < Share.WHOLE ? GpuShares.memoryOf(resource.properties(id), part) : -1;
    return (memory < 0 ? device : device.put(Card.MEMORY, memory)).build();
  }

  /** The thousandths that the job would take of one id. */
  private long partOf(String resource, String id) {
    return wanted.get(resource) == 1 && Quantities.isGpu(resource)
        ? GpuShares.partOf(propertiesOf(resource, id), sizing.ad(), sizing.partOf(resource))
        : Share.WHOLE;
  }

  private ClassAd propertiesOf(String name, String id) {
    for (CustomResource resource : machine.layout().resources()) {
      if (resource.name().equalsIgnoreCase(name)) {
        return resource.properties(id);
      }
    }
    return ClassAd.EMPTY;
  }

  /**
   * Goes by reservations first, and then by which cards the job would take least of, and be charged
   * least for. Among equals, {@link GpuPlacement} decides.
   */
  private List<GpuPlacement.Candidate> choose(String name, Share free, int count) {
    if (count == 0) {
      return List.of();
    }
    Comparator<GpuPlacement.Candidate> order =
        Comparator.<GpuPlacement.Candidate>comparingLong(
                card -> offer.reserved().rank(card.id(), sizing.ad()))
            .thenComparingLong(card -> partOf(name, card.id()));
    List<GpuPlacement.Candidate> all = candidates(name, free);
    all.sort(order);
    GpuPlacement.Candidate last = all.get(count - 1);
    List<GpuPlacement.Candidate> chosen =
        new ArrayList<>(all.stream().filter(card -> order.compare(card, last) < 0).toList());
    all.removeIf(card -> order.compare(card, last) != 0);
    chosen.addAll(GpuPlacement.cards(all, count - chosen.size(), free.cpus(), (int) wanted.cpus()));
    return chosen;
  }

  /** Takes the job's share from an {@link #acceptable} one that covers it. */
  Share take(Share free) {
    Map<String, List<String>> ids = new HashMap<>();
    Map<Share.Member, Long> parts = new HashMap<>();
    List<GpuPlacement.Candidate> own = new ArrayList<>();
    List<GpuPlacement.Candidate> others = new ArrayList<>();
    for (Map.Entry<String, List<String>> named : free.ids().entrySet()) {
      String name = named.getKey();
      int count = (int) wanted.get(name);
      if (!Quantities.isGpu(name)) {
        ids.put(name, named.getValue().subList(0, count));
        continue;
      }
      List<GpuPlacement.Candidate> cards = choose(name, free, count);
      ids.put(name, cards.stream().map(GpuPlacement.Candidate::id).toList());
      long part = count == 1 ? partOf(name, cards.get(0).id()) : Share.WHOLE;
      if (part < Share.WHOLE) {
        parts.put(new Share.Member(name, cards.get(0).id()), part);
      }
      own.addAll(cards);
      others.addAll(candidates(name, offer.free()));
    }
    return new Share(wanted, cpus(free.cpus(), own, others), ids, parts);
  }

  private CpuSet cpus(
      CpuSet free, List<GpuPlacement.Candidate> own, List<GpuPlacement.Candidate> others) {
    if (offer.cpusShared()) {
      return free;
    }
    Topology topology = machine.host().topology();
    return others.isEmpty()
        ? Placement.place(topology, free, (int) wanted.cpus())
        : GpuPlacement.cpus(topology, free, (int) wanted.cpus(), own, others);
  }

  private List<GpuPlacement.Candidate> candidates(String name, Share free) {
    List<GpuPlacement.Candidate> candidates = new ArrayList<>();
    for (String id : free.idsOf(name)) {
      long left = Math.min(Share.WHOLE, free.thousandthsOf(name, id));
      candidates.add(GpuPlacement.Candidate.of(id, left, propertiesOf(name, id)));
    }
    return candidates;
  }
}
