package allot.core.htcondor;

import allot.classad.Value;
import allot.core.htcondor.DemandPlanner.Reservation;
import allot.core.resource.Amounts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One machine's part of the plan, and the attributes by which its startd carries that out.
 *
 * @param id marks this machine's slots, since several startds may share a host's name
 * @param readySince by job, since when its room has stood free
 * @param skippedUntil by kind of job, until when no machine makes room for it
 */
public record DemandState(
    String id,
    List<Reservation> reservations,
    Map<String, Long> readySince,
    Map<String, Long> skippedUntil) {
  /** In allot's own slot ads, while HTCONDOR_DEMAND is true. */
  public static final String ENABLED = "HtcondorDemand";

  public static final String ID = "AllotDemandId";
  public static final String PROBLEM = "AllotDemandProblem";
  static final String JOBS = "AllotDemandJobs";
  public static final String SKIPPED = "AllotDemandSkipped";
  static final String CAPACITY = "AllotDemandCapacity";
  private static final String REFUSES = "AllotDemandRefuses";
  private static final String RELEASES = "AllotDemandReleases";

  /** The lines of a machine that takes no part. */
  public static final List<String> WITHDRAWN =
      Stream.of(ID, PROBLEM, JOBS, SKIPPED, REFUSES, RELEASES)
          .map(name -> name + " = undefined")
          .toList();

  /** Five of the negotiator's cycles. A job that has not come by then is held by something else. */
  static final long PATIENCE_SECONDS = 300;

  static final long SKIP_SECONDS = 3600;

  /** A drain lapses this long after its planner has died. */
  private static final long LEASE_SECONDS = 600;

  public static DemandState idle(String id) {
    return new DemandState(id, List.of(), Map.of(), Map.of());
  }

  /** The jobs for which a slot says that it keeps room. */
  static List<String> jobsOf(StartdSlot slot) {
    String prefix = label(slot);
    return slot.texts(JOBS).stream()
        .filter(entry -> entry.startsWith(prefix))
        .map(entry -> entry.substring(prefix.length()))
        .toList();
  }

  private static String label(StartdSlot slot) {
    return "slot" + slot.number("SlotID") + ": ";
  }

  public DemandState next(List<Reservation> plan, long now) {
    Map<String, Long> skipped = new TreeMap<>(skippedUntil);
    skipped.values().removeIf(until -> until <= now);
    Map<String, Long> ready = new HashMap<>();
    List<Reservation> own = new ArrayList<>(plan);
    own.removeIf(each -> !each.slot().text(ID).equals(id));
    for (Reservation each : own) {
      if (each.slot().amounts("").covers(each.amounts())) {
        long since = readySince.getOrDefault(each.job().id(), now);
        ready.put(each.job().id(), since);
        if (now - since >= PATIENCE_SECONDS) {
          skipped.put(each.job().kind(), now + SKIP_SECONDS);
        }
      }
    }
    own.removeIf(each -> skipped.containsKey(each.job().kind()));
    return new DemandState(id, own, ready, skipped);
  }

  /**
   * Lines for STARTD_CRON.
   *
   * @param capacity what allot has, less what its jobs hold that are not HTCondor's
   */
  public List<String> attributes(Amounts capacity, long now) {
    List<String> lines = new ArrayList<>();
    lines.add(ID + " = " + Value.of(id));
    capacity.names().forEach(name -> lines.add(CAPACITY + name + " = " + capacity.get(name)));
    List<String> jobs =
        reservations.stream().map(each -> label(each.slot()) + each.job().id()).toList();
    lines.add(JOBS + " = " + Value.ofTexts(jobs));
    lines.add(SKIPPED + " = " + Value.ofTexts(List.copyOf(skippedUntil.keySet())));
    List<String> refusals = new ArrayList<>(List.of("false"));
    List<String> releases = new ArrayList<>(List.of("false"));
    for (Reservation tier : tiers()) {
      long slot = tier.slot().number("SlotID");
      String narrower = "MY.SlotID == " + slot + " && %s < " + tier.job().cpus() + " && (%s)";
      refusals.add(
          narrower.formatted(
              "TARGET.RequestCpus",
              anyOf(tier, "(TARGET.Request%1$s ?: 0) > 0 && MY.%1$s - TARGET.Request%1$s < %2$s")));
      if (tier.slot().amounts("").covers(tier.amounts())) {
        // Otherwise more claims would end between the wide job's start and the next round.
        continue;
      }
      releases.add(
          narrower.formatted(
              "MY.Cpus",
              anyOf(tier, "(MY.%1$s ?: 0) > 0 && SlotEval(\"slot" + slot + "\", %1$s) < %2$s")));
    }
    // Rounded, so that the lines stay the same from one round to the next.
    long end = reservations.isEmpty() ? 0 : now - now % (LEASE_SECONDS / 2) + LEASE_SECONDS;
    String lease = " = time() < " + end + " && (";
    lines.add(REFUSES + lease + String.join(" || ", refusals) + ")");
    lines.add(RELEASES + lease + String.join(" || ", releases) + ")");
    return lines;
  }

  /** For each slot and width, all that is kept there for jobs that are at least as wide. */
  private List<Reservation> tiers() {
    Map<String, Amounts> sums = new HashMap<>();
    Map<String, Reservation> tiers = new TreeMap<>();
    List<Reservation> widestFirst = new ArrayList<>(reservations);
    widestFirst.sort(Comparator.comparingLong(each -> -each.job().cpus()));
    for (Reservation each : widestFirst) {
      String slot = each.slot().name();
      Amounts sum = sums.merge(slot, each.amounts(), Amounts::plus);
      tiers.put(slot + "/" + each.job().cpus(), new Reservation(each.slot(), each.job(), sum));
    }
    return List.copyOf(tiers.values());
  }

  private static String anyOf(Reservation tier, String format) {
    Amounts kept = tier.amounts();
    return kept.names().stream()
        .filter(resource -> kept.get(resource) > 0)
        .map(resource -> format.formatted(resource, kept.get(resource)))
        .collect(Collectors.joining(" || "));
  }
}
