package allot.classad;

import org.jspecify.annotations.Nullable;

/** An ad in its surroundings, which decide what the names in it mean. */
final class Frame {
  static final Frame NOWHERE = new Frame(ClassAd.EMPTY, null, null);

  final ClassAd ad;

  /** The ad in which this one is written. */
  final @Nullable Frame parent;

  /** Where a name with no scope is sought last: the other ad of a match. */
  @Nullable Frame fallback;

  Frame(ClassAd ad, @Nullable Frame parent, @Nullable Frame fallback) {
    this.ad = ad;
    this.parent = parent;
    this.fallback = fallback;
  }

  /** The frame of {@code my}, matched with {@code target} unless that is the empty ad. */
  @SuppressWarnings("ReferenceEquality") // an ad that merely has no attributes is still a target
  static Frame matching(ClassAd my, ClassAd target) {
    Frame mine = new Frame(my, null, null);
    if (target != ClassAd.EMPTY) {
      mine.fallback = new Frame(target, null, mine);
    }
    return mine;
  }
}
