package allot.core.htcondor;

import allot.core.config.Words;
import allot.core.resource.Amounts;
import allot.core.resource.Quantities;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Where a startd and allot disagree about what their machine has. */
public final class ResourceDifferences {
  /**
   * One disagreement.
   *
   * @param isFault whether jobs that ask for the resource may never start
   */
  public record Difference(boolean isFault, String cause, String cure) {}

  private ResourceDifferences() {}

  /** Compares two lists of one machine's slots, neither of them empty. */
  public static List<Difference> between(List<StartdSlot> startd, List<StartdSlot> allot) {
    Amounts theirs = startd.get(0).amounts("Total");
    Amounts ours = allot.get(0).amounts("Total");
    List<Difference> found = new ArrayList<>();
    for (String name : theirs.plus(ours).names()) {
      long their = theirs.get(name);
      long our = ours.get(name);
      String knob = knobFor(name);
      String cure = "set " + knob + " alike in both, and restart the startd";
      // Each measures free disk at its own moment.
      long tolerance = name.equalsIgnoreCase(Amounts.DISK) ? Math.max(their, our) / 10 : 0;
      Set<String> unknown = ids(startd, name);
      unknown.removeIf(id -> ids(allot, name).stream().anyMatch(own -> isSame(name, id, own)));
      if (Math.abs(their - our) > tolerance) {
        String cause =
            "the startd has %s, and allot %s"
                .formatted(Quantities.phrase(name, their), Quantities.amount(name, our));
        found.add(new Difference(our == 0, cause, cure));
      }
      if (our > 0 && !unknown.isEmpty()) {
        String cause = "allot has no %s named %s, which the startd gives to jobs";
        found.add(new Difference(true, cause.formatted(name, String.join(" or ", unknown)), cure));
      }
    }
    return found;
  }

  private static String knobFor(String resource) {
    return switch (Words.upper(resource)) {
      case "CPUS" -> "NUM_CPUS";
      case "MEMORY", "DISK" -> Words.upper(resource);
      default -> "MACHINE_RESOURCE_" + resource;
    };
  }

  private static Set<String> ids(List<StartdSlot> slots, String resource) {
    Set<String> ids = new TreeSet<>();
    slots.forEach(slot -> ids.addAll(Words.list(slot.text("Assigned" + resource))));
    return ids;
  }

  /** A card may go by the start of its UUID. */
  private static boolean isSame(String resource, String one, String other) {
    boolean uuid = Quantities.isGpu(resource) && one.startsWith("GPU-") && other.startsWith("GPU-");
    return one.equals(other) || (uuid && (one.startsWith(other) || other.startsWith(one)));
  }
}
