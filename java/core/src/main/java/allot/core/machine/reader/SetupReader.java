package allot.core.machine.reader;

import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.core.InputException;
import allot.core.config.Configuration;
import allot.core.config.Definition;
import allot.core.config.Words;
import allot.core.knob.Knob;
import allot.core.machine.CustomResource;
import allot.core.machine.Host;
import allot.core.machine.Layout;
import allot.core.machine.Settings;
import allot.core.machine.Setup;
import allot.core.machine.SlotSpec;
import allot.core.pool.PoolSettings;
import allot.core.resource.Amounts;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Works out what a configuration means on a host. */
public final class SetupReader {
  private SetupReader() {}

  /** Sets the detected macros whose values depend on what the files say. Runs no command. */
  public static Configuration settle(Configuration written, Host host, long now) {
    Configuration settled = written;
    Knobs knobs = new Knobs(written, now);
    try {
      if (!knobs.truth(Knob.COUNT_HYPERTHREAD_CPUS)
          && !knobs.isAssigned(Knob.MACRO.with("DETECTED_CPUS"))) {
        settled = settled.withDetected("DETECTED_CPUS", host.topology().cores());
      }
      if (knobs.isAssigned(Knob.MEMORY)
          && !knobs.isAssigned(Knob.MACRO.with("DETECTED_SYSTEM_MEMORY"))) {
        settled = settled.withDetected("DETECTED_SYSTEM_MEMORY", 0);
      }
      ClassAd smallest = ClassAd.builder().put("RequestMemory", 1).put("RequestCpus", 1).build();
      Optional<Expr> rounding = knobs.expression(Knob.MODIFY_REQUEST_EXPR_REQUESTMEMORY);
      double quantum =
          rounding.isEmpty() ? 1 : knobs.evaluate(rounding.get(), smallest).number().orElse(0);
      if (quantum >= 1 && !knobs.isAssigned(Knob.MACRO.with("DETECTED_MEMORY_QUANTUM"))) {
        settled = settled.withDetected("DETECTED_MEMORY_QUANTUM", (long) quantum);
      }
      return settled;
    } catch (InputException reportedByRead) {
      // The values of a configuration can be shown even where they make no sense to an agent.
      return settled;
    }
  }

  /** Runs the inventories. The configuration is one that {@link #settle} returned. */
  public static Setup read(
      Configuration configuration, Host host, SetupEnvironment environment, long now)
      throws InputException {
    Knobs knobs = new Knobs(configuration, now);
    knobs.truth(Knob.COUNT_HYPERTHREAD_CPUS);
    Amounts all = Totals.read(knobs, host, environment);
    LoginKnobs logins = LoginKnobs.read(knobs, all, host.topology());
    Amounts totals = logins.takeFrom(all);
    ResourceKnobs resources = ResourceKnobs.read(knobs, environment, host);
    for (CustomResource resource : resources.all()) {
      totals = totals.with(resource.name(), resource.total());
    }
    Settings settings = SettingsReader.read(knobs, totals, logins.placeOn(host.topology()));
    Divider divider =
        new Divider(knobs, new SlotTypes(knobs, totals).read(), totals, resources.all());
    List<String> tuned = tuned(knobs);
    Policies policies = new Policies(knobs, totals.names(), resources.attributes(), tuned);
    List<SlotSpec> slots = new ArrayList<>();
    for (SlotType type : divider.slots()) {
      int index = slots.size();
      slots.add(
          new SlotSpec(
              divider.id(index),
              type.number(),
              type.partitionable(),
              divider.amounts(index),
              divider.ids(index),
              policies.of(divider.id(index), type.number())));
    }
    boolean oversubscribed = all.cpus() > host.topology().cpus().size();
    Layout layout = new Layout(totals, host.swapKib(), oversubscribed, resources.all(), slots);
    PoolSettings pool = PoolKnobs.read(knobs, host);
    UnheededKnobs.warn(knobs);
    List<String> warnings = new ArrayList<>(configuration.warnings());
    warnings.addAll(knobs.lookup.warnings());
    warnings.addAll(new BareNames(configuration, layout, settings).mistakes);
    // Looking a name up only to publish it does not make it a knob.
    Set<String> consulted = new HashSet<>(knobs.lookup.consulted());
    tuned.forEach(name -> consulted.remove(Words.upper(name)));
    return new Setup(configuration, layout, settings, pool, warnings, consulted);
  }

  /** The names given to {@code allot set}, apart from those that are knobs. */
  private static List<String> tuned(Knobs knobs) {
    Set<String> read = knobs.lookup.consulted();
    return knobs.configuration.definitions().stream()
        .filter(definition -> definition.origin() == Definition.Origin.OVERRIDE)
        .map(Definition::knob)
        .filter(name -> !read.contains(Words.upper(name)))
        .filter(name -> !name.matches("(?i)PREEMPT|SLOT.*_.*|STARTD_.*|(MUST_)?MODIFY_REQUEST_.*"))
        .toList();
  }
}
