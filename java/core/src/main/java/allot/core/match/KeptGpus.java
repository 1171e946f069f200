package allot.core.match;

import allot.classad.ClassAd;
import allot.core.machine.CardNames;
import allot.core.machine.CustomResource;
import allot.core.machine.ShortJobs;
import allot.core.resource.Amounts;
import allot.core.resource.Share;
import allot.core.slot.Claim;
import allot.core.slot.Machine;
import allot.core.submit.Durations;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * Keeps SHORT_JOB_GPUS cards, with their part of the CPUs and memory, from long jobs. No particular
 * card is set aside: long jobs together may hold only the rest. To them the machine is simply
 * smaller, so they get reservations as usual.
 *
 * @param kept nothing if no card is kept
 * @param held by the long jobs that run
 */
public record KeptGpus(Machine machine, Amounts kept, Share held) {
  public static KeptGpus of(Machine machine, Collection<Claim> claims) {
    Amounts kept = keptOn(machine);
    Share held = Share.NONE;
    for (Claim claim : kept.equals(Amounts.NONE) ? List.<Claim>of() : claims) {
      if (claim.depth() == 0 && !machine.settings().shortJobs().mayUseKeptGpus(claim.job().ad())) {
        held = held.plus(CardNames.current(machine.layout(), claim.share()));
      }
    }
    return new KeptGpus(machine, kept, held);
  }

  /** Long jobs always have one card. */
  private static Amounts keptOn(Machine machine) {
    long wanted = machine.settings().shortJobs().keptGpus();
    Amounts totals = machine.layout().totals();
    for (CustomResource gpus : wanted == 0 ? List.<CustomResource>of() : machine.layout().gpus()) {
      long cards = Math.min(wanted, machine.capacity().get(gpus.name()) - 1);
      if (cards > 0) {
        long all = totals.get(gpus.name());
        return Amounts.of(totals.cpus() * cards / all, totals.memoryMib() * cards / all, 0)
            .with(gpus.name(), cards);
      }
    }
    return Amounts.NONE;
  }

  KeptGpus emptied() {
    return new KeptGpus(machine, kept, Share.NONE);
  }

  /** What is left to a job of the share that it could otherwise be carved from. */
  Share takeFrom(Share free, Sizing sizing, Amounts wanted) {
    if (!appliesTo(sizing.ad())) {
      return free;
    }
    Share left = free;
    for (String resource : kept.names()) {
      long most = machine.capacity().get(resource) - kept.get(resource);
      // A job that cannot do without what is kept gets it, rather than being refused.
      if (wanted.get(resource) == 0 || wanted.get(resource) > most) {
        continue;
      }
      List<String> inUse = held.idsOf(resource);
      long room = most - (inUse.isEmpty() ? held.amounts().get(resource) : distinct(inUse));
      if (sizing.partOf(resource) == Share.WHOLE) {
        left = left.withAmounts(left.amounts().withAtMost(resource, Math.max(0, room)));
      } else if (room <= 0) {
        List<String> shared = new ArrayList<>(left.idsOf(resource));
        shared.retainAll(inUse);
        left = left.keeping(resource, shared);
      }
    }
    return left;
  }

  private static long distinct(List<String> ids) {
    return ids.stream().distinct().count();
  }

  boolean appliesTo(ClassAd job) {
    return !kept.equals(Amounts.NONE) && !machine.settings().shortJobs().mayUseKeptGpus(job);
  }

  /** For a job that only what is kept holds back. */
  String reason() {
    ShortJobs shortJobs = machine.settings().shortJobs();
    return "what else is free is kept for interactive jobs, and those with -t "
        + Durations.format(shortJobs.maxRuntimeSeconds())
        + " or less";
  }
}
