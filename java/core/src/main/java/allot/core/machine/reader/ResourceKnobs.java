package allot.core.machine.reader;

import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.classad.Value;
import allot.core.InputException;
import allot.core.Text;
import allot.core.config.Words;
import allot.core.gpu.Cards;
import allot.core.knob.Knob;
import allot.core.knob.KnobName;
import allot.core.machine.CustomResource;
import allot.core.machine.Host;
import allot.core.machine.KnownAttributes;
import allot.core.resource.Quantities;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * The custom resources that MACHINE_RESOURCE_* declares, and the GPUs that need no declaring.
 *
 * @param attributes what their inventories add to every slot's ad
 */
record ResourceKnobs(List<CustomResource> all, ClassAd attributes) {
  static final int MOST_RESOURCES = 100;
  static final int MOST_IDS = 4096;
  private static final long MOST_COUNT = 1L << 50;
  private static final Knob NAMES = Knob.MACHINE_RESOURCE_NAMES;
  private static final Set<String> RESERVED = Set.of("CPU", "SWAP", "MEM", "RAM");

  static ResourceKnobs read(Knobs knobs, SetupEnvironment sources, Host host)
      throws InputException {
    DetectedGpus detected = DetectedGpus.read(knobs, sources, host);
    List<CustomResource> all = new ArrayList<>();
    ClassAd.Builder attributes = ClassAd.builder();
    for (String tag : tags(knobs)) {
      Optional<String> stated = knobs.text(Knob.RESOURCE.with(tag));
      Optional<String> command =
          stated.isPresent() ? Optional.empty() : knobs.verbatim(Knob.RESOURCE_INVENTORY.with(tag));
      if (stated.isEmpty() && command.isEmpty()) {
        continue;
      }
      KnobName knob = (stated.isPresent() ? Knob.RESOURCE : Knob.RESOURCE_INVENTORY).with(tag);
      if (!ClassAd.isValidName(tag)
          || RESERVED.contains(Words.upper(tag))
          || KnownAttributes.isTheAgents(tag)) {
        throw knobs.wrong(
            knob, Text.quoted(tag) + " cannot name a custom resource; choose another word");
      }
      if (all.size() == MOST_RESOURCES) {
        throw knobs.wrong(
            knob, "there are more than " + MOST_RESOURCES + " resources; declare fewer");
      }
      Inventory inventory =
          command.isPresent()
              ? Inventory.run(tag, knob, command.get(), knobs, sources, detected)
              : new Inventory(tag, ClassAd.EMPTY);
      Value amount =
          stated.isPresent()
              ? stated(knob, stated.get(), knobs)
              : reported("Detected", inventory, knobs);
      DeviceKnob devices = DeviceKnob.read(tag, amount, knobs);
      all.add(devices.bind(resource(knob, devices.amount(), inventory, knobs, detected), sources));
      attributes.putAll(inventory.slotAttributes());
    }
    List<String> listed = knobs.list(NAMES);
    if (!detected.isEmpty()
        && all.stream().noneMatch(resource -> Quantities.isGpu(resource.name()))
        && (listed.isEmpty() || listed.stream().anyMatch(Quantities::isGpu))) {
      Inventory inventory = detected.inventory(Host.GPUS);
      Value ids = reported("Detected", inventory, knobs);
      all.add(resource(Knob.RESOURCE.with(Host.GPUS), ids, inventory, knobs, detected));
      all.sort(Comparator.comparing(CustomResource::name, String.CASE_INSENSITIVE_ORDER));
      attributes.putAll(inventory.slotAttributes());
    }
    DeviceKnob.check(all, knobs);
    return new ResourceKnobs(AllocatedGpus.narrow(all, host, detected), attributes.build());
  }

  private static SortedSet<String> tags(Knobs knobs) throws InputException {
    SortedSet<String> tags = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (String suffix : knobs.suffixes(Knob.RESOURCE.stem())) {
      if (!suffix.equalsIgnoreCase("NAMES")
          && !Words.startsWithIgnoreCase(suffix, "INVENTORY_")
          && !Words.startsWithIgnoreCase(suffix, "DEVICES_")) {
        tags.add(suffix);
      }
    }
    tags.addAll(knobs.suffixes(Knob.RESOURCE_INVENTORY.stem()));
    SortedSet<String> listed = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    listed.addAll(knobs.list(NAMES));
    for (String name : listed) {
      if (!ClassAd.isValidName(name)) {
        throw knobs.wrong(
            NAMES,
            Text.quoted(name)
                + " is not a name; list only names, and give each setting its own line");
      }
    }
    if (!listed.isEmpty()) {
      listed.stream()
          .filter(name -> !tags.contains(name) && !name.equalsIgnoreCase(Host.GPUS))
          .forEach(
              name -> knobs.warn(NAMES, name + " has no amount; set " + Knob.RESOURCE.with(name)));
      tags.stream()
          .filter(tag -> !listed.contains(tag))
          .forEach(tag -> knobs.warn(NAMES, tag + " is not offered; add it to " + NAMES));
      tags.retainAll(listed);
    }
    return tags;
  }

  /** A number if it evaluates to one, and otherwise a string of ids. */
  private static Value stated(KnobName knob, String text, Knobs knobs) throws InputException {
    knobs.refuseGroupedDigits(knob, text);
    Value value = knobs.constant(text);
    if (value.number().isPresent()) {
      long count = knobs.integer(knob, 0, MOST_COUNT);
      if (value instanceof Value.Real real && real.value() != (double) count) {
        knobs.warn(knob, knob + " is rounded down to " + count + "; count it in a smaller unit");
      }
      return Value.of(count);
    }
    if (text.matches("(?is)[\\d.]{1,20} ?[KMGT]i?B?|(.*\\s)?[-+*/=]\\s.*")) {
      knobs.warn(
          knob,
          Text.quoted(text)
              + " is no number, so it is read as ids; a count is a number with no unit");
    }
    return value.string().isPresent() ? value : Value.of(text);
  }

  private static Value reported(String prefix, Inventory inventory, Knobs knobs) {
    Expr expr = inventory.ad().lookup(prefix + inventory.tag());
    return expr == null ? Value.UNDEFINED : knobs.evaluate(expr, inventory.ad());
  }

  private static CustomResource resource(
      KnobName knob, Value declared, Inventory inventory, Knobs knobs, DetectedGpus detected)
      throws InputException {
    String tag = inventory.tag();
    DetectedGpus cards = Quantities.isGpu(tag) ? detected : new DetectedGpus(Cards.NONE);
    Value amount = cards.named(declared, knob, knobs);
    List<String> ids = new ArrayList<>(Words.list(amount.string().orElse("")));
    if (ids.size() > MOST_IDS) {
      throw knobs.wrong(knob, "there are more than " + MOST_IDS + " ids; give a count instead");
    }
    cards.refuseAliases(ids, inventory, knob, knobs);
    Value reportedOffline = reported("Offline", inventory, knobs);
    Set<String> withheld = new HashSet<>(Words.list(reportedOffline.string().orElse("")));
    KnobName offlineKnob = Knob.OFFLINE_RESOURCE.with(tag);
    for (String id : knobs.list(offlineKnob)) {
      String bare = id.replace("\"", "");
      List<String> meant =
          ids.contains(bare)
              ? List.of(bare)
              : ids.stream()
                  .filter(own -> cards.isCalled(own, inventory.properties(own), bare))
                  .toList();
      withheld.addAll(meant);
      if (meant.isEmpty()) {
        knobs.warn(
            offlineKnob,
            Text.quoted(bare) + " is not an id of " + tag + ", so it takes nothing offline");
      }
    }
    List<String> offline = ids.stream().filter(withheld::contains).distinct().toList();
    Map<String, ClassAd> properties = new HashMap<>();
    ids.forEach(
        id -> properties.put(id, cards.properties(id, inventory.properties(id), knob, knobs)));
    List<CustomResource.Variable> variables = IdVariables.read(tag, ids, knobs);
    ids.removeIf(withheld::contains);
    double counted = amount.number().orElse(0) - reportedOffline.number().orElse(0);
    long total =
        amount.string().isPresent()
            ? ids.size()
            : Math.max(0, Math.min(MOST_COUNT, (long) counted));
    Optional<String> unassigned = knobs.verbatim(Knob.UNASSIGNED_VALUE.with(tag));
    return new CustomResource(tag, total, ids, offline, variables, unassigned, properties, null);
  }
}
