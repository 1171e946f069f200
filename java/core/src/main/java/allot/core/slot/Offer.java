package allot.core.slot;

import allot.core.resource.Share;

/**
 * A slot that a job might be given, or given a part of.
 *
 * @param nextSlot what the job's slot would be called
 * @param depth how many jobs would enclose it
 * @param reserved which of its cards a job should be given first, and which last
 */
public record Offer(
    String name,
    Kind kind,
    Partition home,
    Share whole,
    Share free,
    boolean cpusShared,
    String nextSlot,
    int depth,
    ReservedCards reserved) {

  /** How the slot is handed out. */
  public enum Kind {
    PARTITIONABLE,
    /** Given whole, to one job at a time. */
    STATIC,
    /** A running job's slot, divided for that job's own requests. */
    ENCLOSING
  }

  public Offer withShares(Share newWhole, Share newFree) {
    return new Offer(name, kind, home, newWhole, newFree, cpusShared, nextSlot, depth, reserved);
  }
}
