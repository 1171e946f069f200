package allot.core.machine;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Expr;
import allot.classad.Value;
import allot.core.config.Words;
import java.util.List;

/** The latest ads of all the cron scripts. Where two give one attribute, the later wins. */
public record CronAds(List<Report> reports) {
  public static final CronAds NONE = new CronAds(List.of());

  /**
   * One ad that a script printed.
   *
   * @param tag which of the script's ads this is
   * @param slots the slot ids that the configuration gives it to; empty for all
   * @param selectors those of {@link #SELECTORS} that the script printed
   */
  public record Report(String tag, List<Long> slots, ClassAd selectors, ClassAd attributes) {}

  /** The attributes by which an ad chooses its slots. The first that it has decides. */
  static final List<String> SELECTORS =
      List.of("SlotMergeConstraint", "SlotName", "SlotTypeId", "SlotId");

  public CronAds {
    reports = List.copyOf(reports);
  }

  /** The attributes to add to this slot's ad. */
  public ClassAd attributesFor(ClassAd slotAd, long now) {
    if (reports.isEmpty()) {
      return ClassAd.EMPTY;
    }
    ClassAd.Builder merged = ClassAd.builder();
    long id = magnitude(Evaluator.attribute("SlotID", slotAd, ClassAd.EMPTY, now));
    for (Report report : reports) {
      if ((report.slots().isEmpty() || report.slots().contains(id))
          && selects(report.selectors(), slotAd, now)) {
        merged.putAll(report.attributes());
      }
    }
    return merged.build();
  }

  private static boolean selects(ClassAd selectors, ClassAd slotAd, long now) {
    for (String selector : SELECTORS) {
      Expr expr = selectors.lookup(selector);
      if (expr != null) {
        Value wanted = Evaluator.evaluate(expr, slotAd, ClassAd.EMPTY, now);
        return switch (selector) {
          case "SlotMergeConstraint" -> wanted.isTrue();
          case "SlotName" ->
              isNamed(wanted, Evaluator.attribute("Name", slotAd, ClassAd.EMPTY, now));
          default ->
              magnitude(wanted)
                  == magnitude(Evaluator.attribute(selector, slotAd, ClassAd.EMPTY, now));
        };
      }
    }
    return true;
  }

  /** {@code slot1} names slot1@host and the slots carved from it, but not slot10. */
  private static boolean isNamed(Value wanted, Value actual) {
    String name = actual.string().orElse("") + "@";
    String start = wanted.string().orElse("?");
    return Words.startsWithIgnoreCase(name, start + "@")
        || Words.startsWithIgnoreCase(name, start + "_");
  }

  /** A dynamic slot's type is its parent's, negated. */
  private static long magnitude(Value number) {
    return number instanceof Value.Int whole ? Math.abs(whole.value()) : -1;
  }
}
