package allot.cli.view;

import allot.classad.ClassAd;
import allot.classad.SyntaxException;

/** Ads for tests, all read at one moment. */
final class Ads {
  static final long NOW = 100_000;

  private Ads() {}

  static AdView of(String attributes) {
    try {
      return new AdView(ClassAd.parse("[" + attributes + "]"), NOW);
    } catch (SyntaxException e) {
      throw new AssertionError(e);
    }
  }
}
