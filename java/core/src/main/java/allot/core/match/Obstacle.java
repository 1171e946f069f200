package allot.core.match;

import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.classad.Value;
import allot.core.machine.Layout;
import allot.core.resource.Amounts;

/** Why a job cannot have a slot. It holds the facts, and is put into words only when asked. */
public sealed interface Obstacle extends Outcome {
  /** A request that does not come to a number. */
  record NoAmount(String request, Value value) implements Obstacle {}

  /** A static slot that has a job already. */
  record Taken() implements Obstacle {}

  /**
   * Too little of something.
   *
   * @param free counting only those ids that the job would accept
   */
  record Shortage(Sizing sizing, Amounts asked, Amounts free, Layout layout) implements Obstacle {}

  /** The machine's START is not true for this job. */
  record Start(Expr expr, ClassAd slot, ClassAd job) implements Obstacle {}

  /** The job's Requirements are not true of the slot that it would get. */
  record Requirements(Expr expr, ClassAd job, ClassAd slot) implements Obstacle {}
}
