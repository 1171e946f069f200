package allot.e2e.harness;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Value;

/** An ad from the agent. Asking for an attribute that it lacks fails the test. */
public record Ad(ClassAd ad) {
  public boolean has(String name) {
    return ad.lookup(name) != null;
  }

  public Value value(String name) {
    return Evaluator.attribute(name, ad, ClassAd.EMPTY, System.currentTimeMillis() / 1000);
  }

  public long number(String name) {
    return (long) value(name).number().orElseThrow(() -> lacks("number", name));
  }

  public String text(String name) {
    return value(name).string().orElseThrow(() -> lacks("string", name));
  }

  private AssertionError lacks(String type, String name) {
    return new AssertionError("no " + type + " " + name + " in " + ad);
  }
}
