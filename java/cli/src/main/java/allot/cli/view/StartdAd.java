package allot.cli.view;

import allot.classad.ClassAd;
import allot.classad.Value;
import allot.core.config.Words;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** What an HTCondor startd on the same machine is told of allot, for its START to test. */
public final class StartdAd {
  private static final Comparator<AdView> ROOM =
      Comparator.<AdView>comparingLong(slot -> slot.number("Cpus"))
          .thenComparingLong(slot -> slot.number("Memory"));

  private StartdAd() {}

  /** Has the attributes that START needs, so that it is false rather than undefined. */
  public static ClassAd withoutAgent(String problem) {
    return nothingFree(Optional.of(problem)).build();
  }

  /** A job is carved from one slot, so what is free is that of the roomiest one, not a sum. */
  public static ClassAd of(AdView agent, List<AdView> slots) {
    List<AdView> open =
        slots.stream().filter(slot -> !slot.value("Start").equals(Value.of(false))).toList();
    Optional<String> problem = Optional.empty();
    if (!agent.texts("Strays").isEmpty()) {
      problem = Optional.of("a cgroup of no known job holds the machine; see allot doctor");
    } else if (open.isEmpty()) {
      problem = Optional.of("allot's START is false");
    }
    ClassAd.Builder ad = nothingFree(problem);
    Optional<AdView> roomiest =
        problem.isPresent()
            ? Optional.empty()
            : open.stream().filter(slot -> slot.text("State").equals("Unclaimed")).max(ROOM);
    for (AdView slot : slots) {
      // The list is in lower case, and the attributes have each resource's own spelling.
      List<String> resources = Words.split(slot.text("MachineResources"));
      for (String resource : slot.ad().names()) {
        if (resources.stream().anyMatch(resource::equalsIgnoreCase)) {
          ad.put("AllotFree" + resource, roomiest.map(free -> free.number(resource)).orElse(0L));
        }
      }
    }
    return ad.put("AllotJobs", slots.stream().filter(slot -> slot.has("JobId")).count())
        .put("AllotStuckSlots", (long) agent.texts("StuckSlots").size())
        .build();
  }

  private static ClassAd.Builder nothingFree(Optional<String> problem) {
    return ClassAd.builder()
        .put("AllotReady", problem.isEmpty())
        .put("AllotProblem", problem.orElse(""))
        .put("AllotFreeCpus", 0L)
        .put("AllotFreeMemory", 0L)
        .put("AllotFreeDisk", 0L);
  }
}
