package allot.linux.enforce;

/** Decides when {@link Mover} nudges the kernel, from the times of the moves, in nanoseconds. */
final class Burst {
  static final long MILLI = 1_000_000;

  /** Moves this close together are a burst, and it is over this long after the last. */
  static final long GAP = 100 * MILLI;

  /** A move that takes longer than this has waited for a grace period. */
  private static final long SLOW = 3 * MILLI;

  private static final long LONGEST_PAUSE = 6 * MILLI;

  private boolean moved;
  private boolean close;
  private boolean expecting;
  private long expectedAt;
  private long lastMove;
  private long lastAsked;

  /** A third of the last wait, or 0 while no move has waited. */
  private long pause;

  void noteMove(long began, long ended) {
    if (ended - began > SLOW) {
      pause = Math.min(LONGEST_PAUSE, (ended - began) / 3);
    }
    close = moved && began - lastMove < GAP;
    moved = true;
    expecting = false;
    lastMove = ended;
    lastAsked = ended;
  }

  /** On a slow machine, one nudge would have worn off before the move comes. */
  void expectMove(long now) {
    expecting = true;
    expectedAt = now;
  }

  void noteNudge(long now) {
    lastAsked = now;
  }

  /** Whether a move now would wait, as far as earlier ones tell. */
  boolean isCold(long now) {
    return pause > 0 && now - lastAsked >= GAP;
  }

  boolean isOn(long now) {
    return pause > 0 && ((close && now - lastMove < GAP) || (expecting && now - expectedAt < GAP));
  }

  long nanosUntilNudge(long now) {
    return lastAsked + pause - now;
  }
}
