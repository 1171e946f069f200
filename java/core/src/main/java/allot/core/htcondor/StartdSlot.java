package allot.core.htcondor;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Expr;
import allot.classad.Exprs;
import allot.classad.Value;
import allot.core.config.Words;
import allot.core.resource.Amounts;
import java.util.List;

/** One of HTCondor's slot ads, read at one moment. */
public record StartdSlot(ClassAd ad, long now) {
  Value value(String name) {
    return Evaluator.attribute(name, ad, ClassAd.EMPTY, now);
  }

  public String text(String name) {
    return value(name).string().orElse("");
  }

  public long number(String name) {
    return (long) value(name).number().orElse(0);
  }

  public boolean is(String name) {
    return value(name).isTrue();
  }

  public List<String> texts(String name) {
    return value(name) instanceof Value.ListValue list
        ? Evaluator.elements(list, now).stream().flatMap(each -> each.string().stream()).toList()
        : List.of();
  }

  String name() {
    return text("Name");
  }

  /** The partitionable slot that a dynamic one was carved from. */
  String parentName() {
    return name().replaceFirst("_\\d+@", "@");
  }

  public List<String> resources() {
    return Words.split(text("MachineResources")).stream()
        .filter(name -> !name.equalsIgnoreCase("Swap") && ClassAd.isValidName(name))
        .toList();
  }

  /** With no prefix, what a claim holds or a partitionable slot has free. */
  public Amounts amounts(String prefix) {
    Amounts amounts = Amounts.NONE;
    for (String resource : resources()) {
      amounts = amounts.with(resource, number(prefix + resource));
    }
    return amounts;
  }

  Amounts requestOf(ClassAd job) {
    Amounts request = Amounts.NONE;
    for (String resource : resources()) {
      Value amount = Evaluator.attribute("Request" + resource, job, ad, now);
      request = request.with(resource, (long) Math.ceil(amount.number().orElse(0)));
    }
    return request;
  }

  /**
   * Whether the job and the slot would accept each other if the slot had this much free. The
   * clauses that allot adds to START say only what is free now, so allot is asked instead whether
   * it would admit the job after a drain.
   */
  boolean wouldMatch(ClassAd job, Amounts free) {
    ClassAd.Builder emptied = ad.overlay();
    free.names().forEach(resource -> emptied.put(resource, free.get(resource)));
    ClassAd slot = emptied.build();
    Expr start = ad.lookup("Start");
    Value allotHasRoom = Evaluator.attribute(StartdAttributes.ROOM_IF_DRAINED, slot, job, now);
    return start != null
        && !allotHasRoom.equals(Value.of(false))
        && Evaluator.attribute("Requirements", job, slot, now).isTrue()
        && Exprs.conjuncts(start).stream()
            .filter(clause -> Exprs.references(clause).stream().noneMatch(StartdSlot::isAllots))
            .allMatch(clause -> Evaluator.evaluate(clause, slot, job, now).isTrue());
  }

  private static boolean isAllots(Expr.Reference reference) {
    return Words.startsWithIgnoreCase(reference.name(), "Allot");
  }
}
