package allot.core.htcondor;

import allot.classad.ClassAd;
import allot.classad.Value;
import allot.core.htcondor.Headroom.Room;
import allot.core.htcondor.Headroom.Submitter;
import allot.core.job.JobAds;
import allot.core.job.Origin;
import allot.core.quota.Meter;
import allot.core.quota.QuotaUsage;
import allot.core.resource.Amounts;
import allot.core.schedule.SchedulerState;
import allot.core.slot.Claim;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a startd is told of allot, for its START. HTCondor evaluates {@code AllotAdmits} with a slot
 * as MY and a job as TARGET.
 */
public final class StartdAttributes {
  /** HTCondor cuts a cron job's lines at 64 KiB. */
  private static final int MAX_SUBMITTERS = 100;

  // Two measures of a job's need of a resource.
  private static final String REQUESTED = "(TARGET.Request%s ?: 0)";
  private static final String NEEDED = "MY.AllotNeeded%s";

  /** Whether a job would fit once this startd's jobs had ended. */
  static final String ROOM_IF_DRAINED = "AllotHasRoomIfDrained";

  private final SchedulerState state;
  private final Origin origin;
  private final int startdPid;
  private final long now;
  private final Headroom headroom;
  private final List<String> resources;

  /** The claims of this startd's jobs. */
  private final List<Claim> own;

  public StartdAttributes(SchedulerState state, Origin origin, int startdPid, long now) {
    this.state = state;
    this.origin = origin;
    this.startdPid = startdPid;
    this.now = now;
    this.headroom = new Headroom(state, origin, now);
    this.resources = state.allocations().machine().resources();
    this.own =
        state.allocations().claims().stream()
            .filter(claim -> JobFacts.pid(JobFacts.STARTD, claim.job().ad()) == startdPid)
            .toList();
  }

  /** Has the attributes that START needs, so that it is false rather than undefined. */
  public static ClassAd withoutAgent(String problem) {
    return ClassAd.builder()
        .put("AllotReady", false)
        .put("AllotProblem", problem)
        .put("AllotFreeCpus", 0L)
        .put("AllotFreeMemory", 0L)
        .put("AllotFreeDisk", 0L)
        .build();
  }

  /**
   * Always has the same attributes, since the startd keeps one that is no longer printed.
   *
   * @param fault why the agent starts nothing, if that is so
   * @param refused expressions for the jobs that were turned away, and would be again
   */
  public ClassAd describe(Optional<String> fault, List<String> refused) {
    Optional<String> problem =
        fault.or(() -> Optional.of("allot's START is false").filter(any -> headroom.isClosed()));
    List<Room> general = problem.isPresent() ? List.of() : headroom.roomsFor(Submitter.ANYONE);
    Amounts free =
        general.stream()
            .filter(room -> room.longestSeconds().isEmpty())
            .map(Room::amounts)
            .findFirst()
            .orElse(Amounts.NONE);
    ClassAd.Builder ad =
        ClassAd.builder()
            .put("AllotReady", problem.isEmpty())
            .put("AllotProblem", problem.orElse(""));
    for (String resource : resources) {
      ad.put("AllotFree" + resource, free.get(resource));
      ad.put("AllotNeeded" + resource, StarterAds.expression(needed(resource)));
    }
    List<String> reusable =
        own.stream().filter(headroom::admitsSuccessor).map(StartdAttributes::slotOf).toList();
    String admits =
        "(member(MY.Name, MY.AllotReusableSlots) || MY.AllotHasRoom) && !MY.AllotRefused";
    return ad.put("AllotReusableSlots", Value.ofTexts(reusable))
        .put("AllotHasRoom", StarterAds.expression(hasRoom(general, NEEDED)))
        .put(ROOM_IF_DRAINED, StarterAds.expression(hasRoomIfDrained()))
        .put("AllotRefused", StarterAds.expression(anyOf(refused)))
        .put("AllotAdmits", StarterAds.expression(admits))
        .put("AllotJobs", (long) state.allocations().claims().size())
        .build();
  }

  private String hasRoomIfDrained() {
    SchedulerState after = state;
    for (Claim claim : own) {
      after = after.without(claim.job().number(), now);
    }
    StartdAttributes drained = new StartdAttributes(after, origin, startdPid, now);
    return drained.hasRoom(drained.headroom.roomsFor(Submitter.ANYONE), REQUESTED);
  }

  /** A user or a group that has room of its own, be it less or more, goes by that. */
  private String hasRoom(List<Room> general, String need) {
    List<String> matches = new ArrayList<>();
    List<String> tests = new ArrayList<>();
    for (Submitter who : specialSubmitters()) {
      List<Room> rooms = headroom.roomsFor(who);
      if (!rooms.equals(general) && tests.size() < MAX_SUBMITTERS) {
        matches.add(matches(who));
        tests.add("(!" + matches(who) + " || " + fits(rooms, need) + ")");
      }
    }
    return tests.isEmpty()
        ? fits(general, need)
        : "ifThenElse(%s, %s, %s)"
            .formatted(anyOf(matches), String.join(" && ", tests), fits(general, need));
  }

  private Set<Submitter> specialSubmitters() {
    Set<Submitter> all = new LinkedHashSet<>();
    QuotaUsage usage = state.allocations().quotaUsage();
    usage.quotas().groups().keySet().forEach(group -> all.add(new Submitter("", group)));
    for (Meter meter : usage.quotas().namedMeters()) {
      if (meter.kind() == Meter.Kind.USER) {
        all.add(new Submitter(meter.holder(), ""));
      }
    }
    for (Claim claim : usage.hasCaps() ? state.allocations().claims() : List.<Claim>of()) {
      all.add(new Submitter(JobAds.owner(claim.job().ad()), ""));
    }
    state.calendar().bookings().stream()
        .filter(booking -> !booking.forGroup())
        .forEach(booking -> all.add(new Submitter(booking.holder(), "")));
    return all;
  }

  private static String matches(Submitter who) {
    String prefix = who.group() + ".";
    return who.group().isEmpty()
        ? "(TARGET.Owner =?= " + Value.of(who.user()) + ")"
        : "(substr(strcat(TARGET.AccountingGroup ?: \"\", \".\"), 0, %s) == %s)"
            .formatted(prefix.length(), Value.of(prefix));
  }

  private String fits(List<Room> rooms, String need) {
    return anyOf(rooms.stream().map(room -> fits(room, need)).toList());
  }

  private String fits(Room room, String need) {
    List<String> tests = new ArrayList<>();
    for (String resource : resources) {
      tests.add(need.formatted(resource) + " <= " + room.amounts().get(resource));
    }
    room.longestSeconds()
        .ifPresent(
            seconds ->
                tests.add(
                    "isInteger(TARGET.MaxRuntime) && TARGET.MaxRuntime > 0 && TARGET.MaxRuntime <= "
                        + seconds));
    return "(" + String.join(" && ", tests) + ")";
  }

  /**
   * What the job would take, with what HTCondor may hand out before allot hears of it: it starts
   * several jobs at once on the strength of one update.
   */
  private String needed(String resource) {
    String asked = REQUESTED.formatted(resource);
    if (resource.equals(Amounts.DISK)) {
      return asked;
    }
    long held = own.stream().mapToLong(claim -> claim.share().amounts().get(resource)).sum();
    String inSlot = "(MY." + resource + " ?: 0)";
    String carved = "max({0, (MY.TotalSlot%s ?: 0) - %s - %s})".formatted(resource, inSlot, held);
    return "ifThenElse(MY.PartitionableSlot =!= true, %s, ifThenElse(%2$s > 0, %2$s + %3$s, 0))"
        .formatted(
            resource.equals(Amounts.CPUS) ? inSlot + " * " + staticSlotsUpToThis() : inSlot,
            asked,
            carved);
  }

  /** Of equal static slots, the lowest that allot has no job in are the ones that stay open. */
  private String staticSlotsUpToThis() {
    String busy =
        own.stream()
            .map(claim -> slotOf(claim).replaceFirst("(?s)^slot([0-9]{1,6})@.*|.+", "$1"))
            .filter(number -> !number.isEmpty())
            .map(number -> ", int(MY.SlotID > " + Integer.parseInt(number) + ")")
            .collect(Collectors.joining());
    return ("ifThenElse(MY.DynamicSlot =!= true && MY.TotalCpus == MY.TotalSlots * MY.Cpus,"
            + " MY.SlotID - sum({0%s}), 1)")
        .formatted(busy);
  }

  private static String slotOf(Claim claim) {
    return JobFacts.text(JobFacts.SLOT, claim.job().ad()).orElse("");
  }

  private static String anyOf(List<String> tests) {
    return tests.isEmpty() ? "false" : "(" + String.join(" || ", tests) + ")";
  }
}
