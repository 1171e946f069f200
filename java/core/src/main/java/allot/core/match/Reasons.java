package allot.core.match;

import allot.classad.Allowance;
import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.core.gpu.GpuShares;
import allot.core.job.Origin;
import allot.core.job.WholeCores;
import allot.core.resource.Amounts;
import allot.core.resource.Gpus;
import allot.core.resource.Quantities;
import allot.core.resource.Share;
import allot.core.slot.Offer;
import allot.core.submit.Sizes;
import java.util.ArrayList;
import java.util.List;

/** Puts an obstacle into words. */
public final class Reasons {
  private Reasons() {}

  /** Why the job cannot have the slot now. */
  public static String forWaiting(Obstacle obstacle, Offer offer, Origin origin, Allowance steps) {
    if (obstacle instanceof Obstacle.Shortage shortage) {
      List<String> parts = new ArrayList<>();
      for (String resource : shortOf(shortage)) {
        String free = Quantities.amount(resource, shortage.free().get(resource));
        String total =
            Quantities.amountInThousandths(resource, offer.whole().thousandthsOf(resource));
        String has =
            " has " + free + " free of " + total + CardReasons.remarks(shortage, offer, resource);
        parts.add("needs " + asked(shortage, resource) + ", and " + offer.name() + has);
      }
      return String.join("; ", parts) + callerLocation(offer, origin);
    }
    return other(obstacle, offer, steps) + callerLocation(offer, origin);
  }

  /** Why the job could not have the slot even if it were empty. */
  public static String forRefusing(Obstacle obstacle, Offer offer, Origin origin, Allowance steps) {
    if (obstacle instanceof Obstacle.Shortage shortage) {
      List<String> parts = new ArrayList<>();
      List<String> cures = new ArrayList<>();
      for (String resource : shortOf(shortage)) {
        long most = shortage.free().get(resource);
        long part = CardReasons.largestPart(shortage, offer, resource);
        String needs = "it needs " + asked(shortage, resource) + ", and " + offer.name();
        if (part > 0) {
          parts.add(needs + " has only " + Gpus.format(part) + " of a card");
          cures.add("-g " + Gpus.format(part));
          continue;
        }
        String has = most == 0 ? " has none" : " has only " + Quantities.amount(resource, most);
        parts.add(needs + has + CardReasons.remarks(shortage, offer, resource));
        long units = most / shortage.sizing().unitOf(resource);
        if (units > 0) {
          cures.add(Quantities.option(resource, units));
        }
      }
      String cure = cures.isEmpty() ? "" : "; ask for at most " + String.join(" ", cures);
      return String.join("; ", parts) + callerLocation(offer, origin) + cure;
    }
    return other(obstacle, offer, steps) + callerLocation(offer, origin);
  }

  private static String other(Obstacle obstacle, Offer offer, Allowance steps) {
    if (obstacle instanceof Obstacle.NoAmount fault) {
      String value = Clause.brief(fault.value().toString());
      return fault.request() + " comes to " + value + ", which is not an amount; give a number";
    }
    if (obstacle instanceof Obstacle.Start start) {
      String clause = failing(start.expr(), start.slot(), start.job(), steps);
      return "START of " + offer.name() + " does not admit it: " + clause;
    }
    if (obstacle instanceof Obstacle.Requirements unmet) {
      String clause = failing(unmet.expr(), unmet.job(), unmet.slot(), steps);
      return "its Requirements reject the slot that " + offer.name() + " would give it: " + clause;
    }
    return offer.name() + " is taken";
  }

  private static String failing(Expr policy, ClassAd my, ClassAd target, Allowance steps) {
    return Clause.firstFailing(policy, my, target, steps)
        .map(Clause::describe)
        .orElse("the whole is not true");
  }

  private static List<String> shortOf(Obstacle.Shortage shortage) {
    List<String> resources = new ArrayList<>(shortage.asked().names());
    resources.removeIf(name -> shortage.asked().get(name) <= shortage.free().get(name));
    if (shortage.sizing().defaultMemory() && resources.contains(Amounts.CPUS)) {
      // The default memory usually follows the CPUs, and would only repeat their shortage.
      resources.remove(Amounts.MEMORY);
    }
    return resources;
  }

  private static String asked(Obstacle.Shortage shortage, String resource) {
    long part = shortage.sizing().partOf(resource);
    String phrase =
        part < Share.WHOLE
            ? Gpus.format(part) + " " + resource
            : Quantities.phrase(resource, shortage.asked().get(resource));
    long gpuMib = GpuShares.memoryWanted(shortage.sizing().ad());
    if (gpuMib > 0 && Quantities.isGpu(resource)) {
      phrase = "a card with " + Sizes.formatMib(gpuMib) + " of memory to spare";
    }
    if (resource.equals(Amounts.CPUS)) {
      phrase += WholeCores.remark(shortage.sizing().ad(), shortage.asked().cpus());
    }
    Expr test = shortage.sizing().ad().lookup("Require" + resource);
    if (test != null) {
      return phrase + " with " + Clause.brief(test.toString());
    }
    return resource.equals(Amounts.MEMORY) && shortage.sizing().defaultMemory()
        ? phrase + " (the default; -m sets it)"
        : phrase;
  }

  private static String callerLocation(Offer offer, Origin origin) {
    if (origin instanceof Origin.InsideEngine engine) {
      return " (within " + engine.description() + ")";
    }
    if (origin instanceof Origin.InsideJob) {
      String cpus = Quantities.phrase(Amounts.CPUS, offer.whole().amounts().cpus());
      String memory = Quantities.phrase(Amounts.MEMORY, offer.whole().amounts().memoryMib());
      return " (the caller is inside " + offer.name() + ", of " + cpus + " and " + memory + ")";
    }
    return "";
  }
}
