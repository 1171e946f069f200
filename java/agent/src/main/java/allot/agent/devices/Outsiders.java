package allot.agent.devices;

import allot.agent.engine.Engine;
import allot.agent.engine.LiveJob;
import allot.core.Text;
import allot.core.gpu.Card;
import allot.core.gpu.Reading;
import allot.core.machine.CardNames;
import allot.core.machine.CustomResource;
import allot.core.machine.Layout;
import allot.core.resource.Share;
import allot.core.slot.Claim;
import allot.core.submit.Sizes;
import allot.linux.cgroup.Engines;
import allot.linux.cgroup.ProcessCgroups;
import allot.linux.enforce.Enclosure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds the processes that use cards outside any slot. */
final class Outsiders {
  /** A process on a card that none of the card's holders accounts for. */
  record Outsider(
      String id, Reading.Client client, String command, String user, Optional<String> container) {}

  /**
   * What goes on outside the slots on one card.
   *
   * @param occupied why that keeps the card from being granted, if it does
   */
  record Finding(List<Outsider> processes, Optional<String> occupied) {}

  /** A card on offer, and the jobs that have been started on it. */
  record Held(String id, boolean exclusive, long thousandths, List<Enclosure> holders) {}

  private Outsiders() {}

  /** The cards as they are held now, by UUID. Runs on the loop. */
  static Map<String, Held> snapshot(Engine jobs) {
    Layout layout = jobs.machine().layout();
    Map<String, Held> cards = new HashMap<>();
    List<Claim> claims =
        jobs.allocations().claims().stream().filter(c -> !c.share().ids().isEmpty()).toList();
    for (CustomResource gpus : layout.gpus()) {
      for (String id : gpus.ids()) {
        long booked = 0;
        List<Enclosure> holders = new ArrayList<>();
        for (Claim claim : claims) {
          LiveJob job = jobs.registry().job(claim.job().number());
          long held = CardNames.current(layout, claim.share()).thousandthsOf(gpus.name(), id);
          if (held > 0 && job != null && job.isGranted()) {
            booked += claim.depth() == 0 ? held : 0;
            holders.add(job.enclosure());
          }
        }
        Held card = new Held(id, Card.isExclusive(gpus.properties(id)), booked, holders);
        Card.uuidOf(id, gpus.properties(id)).ifPresent(uuid -> cards.put(uuid, card));
      }
    }
    return cards;
  }

  /**
   * Runs on a worker. On a card that jobs hold, what no visible process explains may be theirs, and
   * on one that they hold all of, so may any process.
   *
   * @param before the card before the reading was taken, and {@code after} it
   */
  static Finding on(Held before, Held after, Reading reading, long toleratedMib) {
    List<Enclosure> holders = new ArrayList<>(before.holders());
    holders.addAll(after.holders());
    Set<Integer> inside = new HashSet<>();
    for (Enclosure holder : reading.clients().isEmpty() ? List.<Enclosure>of() : holders) {
      try {
        inside.addAll(holder.pids());
      } catch (IOException ended) {
        // Its processes have gone with it.
      }
    }
    List<Outsider> found = new ArrayList<>();
    for (Reading.Client client : reading.clients()) {
      if (!inside.contains(client.pid())) {
        ProcessHandle.of(client.pid())
            .map(ProcessHandle::info)
            .map(
                info ->
                    new Outsider(
                        after.id(),
                        client,
                        info.command().orElse("?"),
                        info.user().orElse("?"),
                        containerOf(client.pid())))
            .ifPresent(found::add);
      }
    }
    Reading outside =
        holders.isEmpty() ? reading : reading.only(found.stream().map(Outsider::client).toList());
    boolean occupied =
        Math.max(before.thousandths(), after.thousandths()) < Share.WHOLE
            && outside.occupies(toleratedMib, after.exclusive());
    return new Finding(found, occupied ? Optional.of(describe(found)) : Optional.empty());
  }

  private static Optional<String> containerOf(int pid) {
    try {
      return Optional.ofNullable(ProcessCgroups.of(pid).unified())
          .map(cgroup -> Engines.holding(cgroup, null));
    } catch (IOException gone) {
      return Optional.empty();
    }
  }

  /** For {@code doctor}, those that are still there. */
  static List<String> notes(List<Outsider> outsiders) {
    return outsiders.stream()
        .filter(outsider -> ProcessHandle.of(outsider.client().pid()).isPresent())
        .map(Outsiders::note)
        .map(Text::printable)
        .toList();
  }

  private static String note(Outsider outsider) {
    String held = Sizes.formatMib(outsider.client().mib());
    return ("process %s (%s, of %s%s) holds %s on %s outside any slot of that card; end it, or start"
            + " it with `allot run -g 1`")
        .formatted(
            outsider.client().pid(),
            outsider.command(),
            outsider.user(),
            outsider.container().map(container -> ", in " + container).orElse(""),
            held,
            outsider.id());
  }

  /** With no amounts, so that the reason stays the same while the processes do. */
  private static String describe(List<Outsider> found) {
    String who =
        found.stream()
            .max(Comparator.comparingLong(outsider -> outsider.client().mib()))
            .map(most -> "%s (process %s)".formatted(most.user(), most.client().pid()))
            .orElse("a process that the agent cannot see");
    return Text.printable(who + " uses it outside allot");
  }
}
