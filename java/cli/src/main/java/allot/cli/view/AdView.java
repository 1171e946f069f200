package allot.cli.view;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Expr;
import allot.classad.Value;
import allot.core.config.Words;
import allot.core.resource.Gpus;
import allot.core.resource.Share;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One of the agent's ads, read at one moment. An attribute that is absent, or of another type,
 * reads as empty or zero.
 */
public record AdView(ClassAd ad, long nowSeconds) {
  private static final Set<String> STANDARD_RESOURCES = Set.of("cpus", "memory", "disk", "swap");

  public Value evaluate(Expr expr) {
    RenderBudget.checkTime();
    return Evaluator.evaluate(expr, ad, ClassAd.EMPTY, nowSeconds);
  }

  Value value(String name) {
    RenderBudget.checkTime();
    return Evaluator.attribute(name, ad, ClassAd.EMPTY, nowSeconds);
  }

  public boolean has(String name) {
    Expr expr = ad.lookup(name);
    return expr != null && !expr.equals(Expr.of(Value.UNDEFINED));
  }

  public String text(String name) {
    return value(name).string().orElse("");
  }

  public long number(String name) {
    return (long) real(name);
  }

  public double real(String name) {
    return value(name).number().orElse(0);
  }

  boolean isTrue(String name) {
    return value(name).isTrue();
  }

  String textOr(String name, String otherwise) {
    return has(name) ? text(name) : otherwise;
  }

  public List<String> texts(String name) {
    return elements(name).map(element -> element.string().orElse(element.toString())).toList();
  }

  public List<AdView> ads(String name) {
    return elements(name)
        .filter(Value.AdValue.class::isInstance)
        .map(element -> new AdView(((Value.AdValue) element).ad(), nowSeconds))
        .toList();
  }

  private Stream<Value> elements(String name) {
    return value(name) instanceof Value.ListValue list
        ? Evaluator.elements(list, nowSeconds).stream()
        : Stream.empty();
  }

  /** What a slot's MachineResources lists beyond those that every machine has. */
  public List<String> customResources() {
    return Words.split(text("MachineResources")).stream()
        .filter(name -> !STANDARD_RESOURCES.contains(name.toLowerCase(Locale.ROOT)))
        .toList();
  }

  /** The time since the moment in an attribute, as HTCondor shows it: {@code 1+02:03:04}. */
  String timeSince(String name) {
    long seconds = has(name) ? Math.max(0, nowSeconds - number(name)) : 0;
    String hours = seconds / 86_400 + "+" + digits(seconds / 3600 % 24, 2);
    return hours + ":" + digits(seconds / 60 % 60, 2) + ":" + digits(seconds % 60, 2);
  }

  /** An amount of a resource, which for GPUs can be a share: {@code 2} or {@code 0.25}. */
  String amount(String name) {
    return value(name) instanceof Value.Real real
        ? Gpus.format(Math.round(real.value() * Share.WHOLE))
        : Long.toString(number(name));
  }

  String threeDecimals(String name) {
    long thousandths = Math.round(Math.max(0, real(name)) * 1000);
    return thousandths / 1000 + "." + digits(thousandths % 1000, 3);
  }

  private static String digits(long number, int count) {
    String text = Long.toString(number);
    return "0".repeat(count - text.length()) + text;
  }
}
