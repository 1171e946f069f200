package allot.core.match;

import allot.classad.Allowance;
import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.core.gpu.Card;
import allot.core.gpu.GpuPlacement;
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
      long part = partOf(name);
      List<String> ids =
          part == Share.WHOLE ? free.wholeIdsOf(name) : new ArrayList<>(free.idsOf(name));
      if (part < Share.WHOLE) {
        ids.removeIf(id -> offer.free().thousandthsOf(name, id) < part);
      }
      Expr test = sizing.ad().lookup("Require" + name);
      if (test != null) {
        ids.removeIf(id -> !steps.evaluate(test, device(resource, id, part), sizing.ad()).isTrue());
      }
      if (wanted.get(name) > 1
          && Quantities.isGpu(name)
          && !asksForMig(test)
          && offer.kind() == Offer.Kind.PARTITIONABLE) {
        // A CUDA program sees only the first of several instances.
        ids.removeIf(id -> Card.isMig(id, resource.properties(id)));
      }
      if (test != null || ids.size() < free.idsOf(name).size()) {
        free = free.keeping(name, ids);
      }
    }
    return free;
  }

  private static boolean asksForMig(@Nullable Expr test) {
    return test != null && test.toString().toLowerCase(Locale.ROOT).contains("mig");
  }

  /** A share of a card has that share of its memory. */
  private static ClassAd device(CustomResource resource, String id, long part) {
    ClassAd.Builder device = resource.properties(id).overlay().put("Id", id);
    long memory = part < Share.WHOLE ? Card.number(resource.properties(id), Card.MEMORY) : -1;
    return (memory < 0 ? device : device.put(Card.MEMORY, memory * part / Share.WHOLE)).build();
  }

  private long partOf(String resource) {
    return wanted.get(resource) == 1 ? sizing.partOf(resource) : Share.WHOLE;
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
      List<GpuPlacement.Candidate> cards =
          GpuPlacement.cards(candidates(name, free), count, free.cpus(), (int) wanted.cpus());
      ids.put(name, cards.stream().map(GpuPlacement.Candidate::id).toList());
      if (partOf(name) < Share.WHOLE) {
        parts.put(new Share.Member(name, cards.get(0).id()), partOf(name));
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
    for (CustomResource resource : machine.layout().resources()) {
      if (resource.name().equalsIgnoreCase(name)) {
        for (String id : free.idsOf(name)) {
          long left = Math.min(Share.WHOLE, free.thousandthsOf(name, id));
          candidates.add(GpuPlacement.Candidate.of(id, left, resource.properties(id)));
        }
      }
    }
    return candidates;
  }
}
