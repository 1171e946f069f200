package allot.core.machine.reader;

import allot.classad.ClassAd;
import allot.classad.Value;
import allot.core.InputException;
import allot.core.Text;
import allot.core.config.NearMiss;
import allot.core.config.Words;
import allot.core.device.DeviceFile;
import allot.core.device.DeviceNode;
import allot.core.device.DeviceSet;
import allot.core.knob.Knob;
import allot.core.knob.KnobName;
import allot.core.machine.CustomResource;
import allot.core.resource.Quantities;
import allot.core.slot.DeviceTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One resource's MACHINE_RESOURCE_DEVICES_*: a device file for each of its ids, in their order.
 *
 * @param amount a resource that was only counted gets its devices' paths as ids
 */
record DeviceKnob(String tag, Knobs knobs, List<String> paths, Value amount) {
  /** On the whole machine. The kernel walks the list at each open of a device. */
  static final int MOST_DEVICES = 8192;

  /** null, zero, random, urandom, tty and ptmx. */
  private static final DeviceSet ESSENTIAL =
      DeviceSet.parse("c 1:3, c 1:5, c 1:8, c 1:9, c 5:0, c 5:2").orElseThrow();

  /** The amount is the resource's count, or its ids in one string. */
  static DeviceKnob read(String tag, Value amount, Knobs knobs) throws InputException {
    KnobName knob = Knob.RESOURCE_DEVICES.with(tag);
    List<String> paths = Words.list(knobs.text(knob).orElse("").replace("\"", ""));
    if (paths.isEmpty()) {
      return new DeviceKnob(tag, knobs, paths, amount);
    }
    for (String path : paths) {
      if (!path.startsWith("/")) {
        throw knobs.wrong(
            knob, Text.quoted(path) + " is not an absolute path; write one such as /dev/ttyS0");
      }
      if (path.contains("*") || path.contains("[")) {
        throw knobs.wrong(knob, Text.quoted(path) + " is a pattern; list each device instead");
      }
    }
    boolean hasIds = amount.string().isPresent();
    long count =
        hasIds ? Words.list(amount.string().get()).size() : (long) amount.number().orElse(0);
    if (count != paths.size()) {
      String listed = paths.size() == 1 ? "1 device" : paths.size() + " devices";
      throw knobs.wrong(
          knob,
          "it lists %s, but the machine has %s of %s".formatted(listed, count, tag)
              + "; list one device for each, offline ones included, in the same order");
    }
    if (!hasIds && Quantities.isGpu(tag)) {
      throw knobs.wrong(
          knob,
          "the cards have no names to give to CUDA; list their UUIDs in %s"
                  .formatted(Knob.RESOURCE.with(tag))
              + ", or remove both knobs and let the agent find the cards");
    }
    return new DeviceKnob(tag, knobs, paths, hasIds ? amount : Value.of(String.join(",", paths)));
  }

  /** Adds the devices to the ids' properties, and takes offline each id whose device is missing. */
  CustomResource bind(CustomResource resource, SetupEnvironment environment) throws InputException {
    if (paths.isEmpty()) {
      return resource;
    }
    List<String> declared = Words.list(amount.string().orElse(""));
    KnobName knob = Knob.RESOURCE_DEVICES.with(tag);
    List<String> ids = new ArrayList<>(resource.ids());
    List<String> offline = new ArrayList<>(resource.offline());
    Map<String, ClassAd> properties = new HashMap<>(resource.propertiesById());
    Map<DeviceNode, Integer> firstUse = new HashMap<>();
    for (int i = 0; i < paths.size(); i++) {
      String id = declared.get(i);
      String path = Text.printable(paths.get(i));
      DeviceFile file = environment.device(paths.get(i), knobs.place(knob));
      if (file instanceof DeviceFile.Found found) {
        Integer first = firstUse.putIfAbsent(found.node(), i);
        if (first != null && !declared.get(first).equals(id)) {
          throw knobs.wrong(
              knob,
              "%s and %s are the same device, %s; "
                      .formatted(Text.printable(paths.get(first)), path, found.node())
                  + "give each id its own, or repeat an id to let two jobs share one");
        }
        if (ESSENTIAL.nodes().contains(found.node())) {
          throw knobs.wrong(
              knob,
              path
                  + " is a device that any program may need, so it cannot be kept from jobs;"
                  + " name another");
        }
        ClassAd own = properties.getOrDefault(id, ClassAd.EMPTY);
        DeviceSet devices = listed(tag, id, own, knobs).plus(found.all());
        properties.put(id, own.toBuilder().put(DeviceSet.ATTRIBUTE, devices.toString()).build());
      } else if (file instanceof DeviceFile.NoDevice) {
        throw knobs.wrong(
            knob, path + " is not a device; name a character or block device, or a link to one");
      } else if (ids.removeIf(id::equals)) {
        offline.add(id);
        knobs.warn(
            knob,
            "%s: there is no %s, so that %s is offline; ".formatted(knob, path, tag)
                + "plug it in or correct the path, and run `allot reload`");
      }
    }
    return resource.withIds(ids, offline).withProperties(properties);
  }

  private static DeviceSet listed(String tag, String id, ClassAd properties, Knobs knobs)
      throws InputException {
    Optional<DeviceSet> devices = DeviceTable.devicesIn(properties);
    if (devices.isEmpty()) {
      throw knobs.wrong(
          Knob.RESOURCE_INVENTORY.with(tag),
          "the %s of %s cannot be read; print a string such as \"c 195:2, b 8:16\""
              .formatted(DeviceSet.ATTRIBUTE, Text.quoted(id)));
    }
    return devices.get();
  }

  /** What can be checked only once every resource has been read. */
  static void check(List<CustomResource> resources, Knobs knobs) throws InputException {
    int count = 0;
    for (CustomResource resource : resources) {
      for (Map.Entry<String, ClassAd> id : resource.propertiesById().entrySet()) {
        count += listed(resource.name(), id.getKey(), id.getValue(), knobs).nodes().size();
      }
      if (count > MOST_DEVICES) {
        throw knobs.wrong(
            Knob.RESOURCE_DEVICES.with(resource.name()),
            "the machine has more than " + MOST_DEVICES + " managed devices; list fewer");
      }
    }
    List<String> names = resources.stream().map(CustomResource::name).toList();
    for (String tag : knobs.suffixes(Knob.RESOURCE_DEVICES.stem())) {
      // MACHINE_RESOURCE_NAMES may leave out one that is declared, and has its own warning.
      if (names.stream().noneMatch(tag::equalsIgnoreCase)
          && knobs.text(Knob.RESOURCE_DEVICES.with(tag)).isPresent()
          && knobs.text(Knob.RESOURCE.with(tag)).isEmpty()
          && knobs.verbatim(Knob.RESOURCE_INVENTORY.with(tag)).isEmpty()) {
        String cure =
            NearMiss.among(names, tag)
                .map(name -> "did you mean " + Knob.RESOURCE_DEVICES.with(name) + "?")
                .orElse("declare it with " + Knob.RESOURCE.with(tag) + " = the number of devices");
        throw knobs.wrong(
            Knob.RESOURCE_DEVICES.with(tag), "there is no resource " + tag + "; " + cure);
      }
    }
  }
}
