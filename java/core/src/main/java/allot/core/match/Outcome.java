package allot.core.match;

import allot.core.resource.Share;

/** What comes of trying one job on one slot. */
public sealed interface Outcome permits Outcome.Fit, Obstacle {
  /** The job can have this share, now. */
  record Fit(Sizing sizing, Share share) implements Outcome {}
}
