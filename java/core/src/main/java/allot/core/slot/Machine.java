package allot.core.slot;

import allot.classad.ClassAd;
import allot.core.machine.CronAds;
import allot.core.machine.CustomResource;
import allot.core.machine.Host;
import allot.core.machine.Layout;
import allot.core.machine.Settings;
import allot.core.machine.SlotSpec;
import allot.core.resource.Amounts;
import allot.core.resource.Share;
import allot.core.topology.CpuSet;
import allot.core.topology.Placement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * The configured slots, laid on the real CPUs, with everything that they publish.
 *
 * @param resources every resource's name: CPUs, memory and disk, then the custom ones
 * @param capacity what the slots have together, which may leave out some of the totals, or a failed
 *     card
 */
public record Machine(
    Host host,
    Layout layout,
    Settings settings,
    List<String> resources,
    List<Partition> partitions,
    Amounts capacity) {

  /**
   * Lays out the machine.
   *
   * @param published further attributes for every slot, such as those of {@code allot set}
   */
  public static Machine of(
      Host host, Layout layout, Settings settings, ClassAd published, CronAds cron, long now) {
    List<String> resources = new ArrayList<>(List.of(Amounts.CPUS, Amounts.MEMORY, Amounts.DISK));
    layout.resources().forEach(resource -> resources.add(resource.name()));
    ClassAd facts = facts(host, layout, resources);
    Map<Integer, CpuSet> cpus = divideCpus(host, layout, settings.logins().cpus());
    List<Partition> partitions = new ArrayList<>();
    Amounts capacity = Amounts.NONE;
    for (SlotSpec spec : layout.slots()) {
      String name = "slot" + spec.id();
      ClassAd own =
          facts.toBuilder()
              .put("Name", name + "@" + host.hostname())
              .put("SlotID", (long) spec.id())
              .put("SlotTypeID", (long) spec.type())
              .put("Start", spec.policy().start())
              .put("SlotWeight", spec.policy().slotWeight())
              .build();
      ClassAd inherited =
          published.toBuilder()
              .putAll(spec.policy().attributes())
              .putAll(cron.attributesFor(own, now))
              .putAll(own)
              .build();
      Share share =
          new Share(spec.amounts(), cpus.getOrDefault(spec.id(), CpuSet.EMPTY), spec.ids());
      for (CustomResource resource : layout.resources()) {
        share = share.minus(resource.failedIn(share));
      }
      capacity = capacity.plus(share.amounts());
      partitions.add(
          new Partition(name, spec, share, AbsentAttributes.addTo(inherited, spec.policy())));
    }
    return new Machine(
        host, layout, settings, List.copyOf(resources), List.copyOf(partitions), capacity);
  }

  /** Whether more CPUs are configured than the machine has, so that no slot owns any. */
  public boolean cpusShared() {
    return layout.oversubscribed();
  }

  /** The {@link #capacity} with nothing failed or taken offline. */
  public Amounts installed() {
    return partitions.stream()
        .map(each -> each.spec().amounts())
        .reduce(Amounts.NONE, Amounts::plus);
  }

  public List<String> customResources() {
    return resources.subList(3, resources.size());
  }

  /** The partition whose policy governs a claim: the first, if a reload has removed its own. */
  public Partition homeOf(Claim claim) {
    String home = claim.home();
    for (Partition partition : partitions) {
      if (partition.name().equals(home)) {
        return partition;
      }
    }
    return partitions.get(0);
  }

  private static Map<Integer, CpuSet> divideCpus(Host host, Layout layout, CpuSet logins) {
    List<SlotSpec> largestFirst = new ArrayList<>(layout.slots());
    largestFirst.sort(Comparator.comparingLong(spec -> -spec.amounts().cpus()));
    Map<Integer, CpuSet> divided = new HashMap<>();
    CpuSet free = host.topology().cpus().minus(logins);
    for (SlotSpec spec : largestFirst) {
      if (layout.oversubscribed()) {
        divided.put(spec.id(), free);
      } else if (spec.amounts().cpus() > 0) {
        CpuSet taken = Placement.place(host.topology(), free, (int) spec.amounts().cpus());
        divided.put(spec.id(), taken);
        free = free.minus(taken);
      }
    }
    return divided;
  }

  private static ClassAd facts(Host host, Layout layout, List<String> resources) {
    StringBuilder names = new StringBuilder("cpus memory disk swap");
    for (CustomResource resource : layout.resources()) {
      names.append(' ').append(resource.name().toLowerCase(Locale.ROOT));
    }
    ClassAd.Builder ad =
        ClassAd.builder()
            .put("MyType", "Machine")
            .put("Machine", host.hostname())
            .put("OpSys", "LINUX")
            .put("Arch", host.arch())
            .put("DetectedCpus", (long) host.topology().cpus().size())
            .put("DetectedMemory", host.memoryMib())
            .put("TotalVirtualMemory", layout.swapKib())
            .put("MachineResources", names.toString());
    for (String resource : resources) {
      ad.put("Total" + resource, layout.totals().get(resource));
    }
    return ad.build();
  }
}
