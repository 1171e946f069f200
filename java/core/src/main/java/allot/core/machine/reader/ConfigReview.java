package allot.core.machine.reader;

import allot.core.config.Definition;
import allot.core.config.NearMiss;
import allot.core.config.Words;
import allot.core.machine.Setup;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * What {@code allot config --check} reports of a setup that loads.
 *
 * @param warnings those that the agent logs at start, and doubts that it does not
 * @param ignored the assignments that have no effect, in the order of their files and lines
 */
public record ConfigReview(List<String> warnings, List<String> ignored) {
  /** Beginnings of knobs whose endings are free. */
  private static final List<String> STEMS =
      Words.split(
          "MACHINE_RESOURCE_INVENTORY_ MACHINE_RESOURCE_ OFFLINE_MACHINE_RESOURCE_ SETTABLE_ATTRS_"
              + " STARTD_CRON_ GROUP_QUOTA_");

  public static ConfigReview of(Setup setup) {
    List<String> warnings = new ArrayList<>(setup.warnings());
    warnings.addAll(new BareNames(setup.configuration(), setup.layout(), setup.settings()).doubts);
    SortedSet<String> known = new TreeSet<>(setup.consulted());
    known.addAll(UnheededKnobs.names());
    List<Definition> unread = new ArrayList<>(setup.configuration().definitions());
    unread.removeIf(d -> !d.isHandWritten() || setup.consulted().contains(Words.upper(d.knob())));
    unread.sort(
        Comparator.comparing((Definition d) -> d.place().source())
            .thenComparing(d -> d.place().line()));
    List<String> ignored = new ArrayList<>();
    for (Definition definition : unread) {
      String advice = advice(definition.knob(), known).map(text -> "; " + text).orElse("");
      ignored.add(definition.place() + ": " + definition.name() + advice);
    }
    return new ConfigReview(warnings, ignored);
  }

  private static Optional<String> advice(String knob, SortedSet<String> known) {
    String upper = Words.upper(knob);
    if (UnheededKnobs.instead(knob).isPresent()) {
      return Optional.empty();
    }
    if (upper.matches("SLOT_TYPE_[1-9]\\d*(_.*)?")) {
      String count = "NUM_SLOTS_TYPE_" + upper.replaceFirst("SLOT_TYPE_(\\d+).*", "$1");
      if (!known.contains(upper.replaceFirst("(SLOT_TYPE_\\d+).*", "$1"))) {
        return Optional.of("there are no slots of that type; set " + count);
      }
    }
    if (upper.matches("NUM_SLOTS_TYPE_[1-9]\\d*")) {
      return Optional.of("raise MAX_SLOT_TYPES to use that type");
    }
    if (upper.matches("STARTD_CRON_.+_EXECUTABLE")) {
      return Optional.of("that job is not in STARTD_CRON_JOBLIST, or is not run");
    }
    if (upper.matches("ENABLE_(RUNTIME|PERSISTENT)_CONFIG")) {
      return Optional.of("allot set needs only SETTABLE_ATTRS_*");
    }
    // One knob of a numbered series is no slip for its neighbour.
    String digits = upper.replaceAll("\\D", "");
    List<String> candidates = new ArrayList<>(known);
    candidates.addAll(List.of("SLOT_TYPE_" + digits, "SLOT_TYPE_" + digits + "_PARTITIONABLE"));
    candidates.removeIf(name -> !name.replaceAll("\\D", "").equals(digits) || name.endsWith("_"));
    return NearMiss.among(candidates, knob)
        .or(() -> nearStem(knob))
        .map(name -> "did you mean " + name + "?");
  }

  private static Optional<String> nearStem(String knob) {
    if (STEMS.stream().anyMatch(stem -> Words.startsWithIgnoreCase(knob, stem))) {
      return Optional.empty();
    }
    for (int end = knob.indexOf('_'); end >= 0 && end < 40; end = knob.indexOf('_', end + 1)) {
      String ending = knob.substring(end + 1);
      Optional<String> stem = NearMiss.among(STEMS, knob.substring(0, end + 1));
      if (stem.isPresent()) {
        return Optional.of(stem.get() + ending);
      }
    }
    return Optional.empty();
  }
}
