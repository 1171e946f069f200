package allot.core.machine.reader;

import java.math.BigDecimal;
import java.math.RoundingMode;

/** How much of one resource a slot type asks for. */
sealed interface ShareSpec {
  ShareSpec AUTO = new Auto();

  /** An equal part of what the others leave. */
  record Auto() implements ShareSpec {}

  /** Of the machine's total. */
  record Fraction(BigDecimal numerator, BigDecimal denominator) implements ShareSpec {
    /** Exact where the result is whole, so that a third of 12 is 4. */
    BigDecimal of(long total) {
      return BigDecimal.valueOf(total)
          .multiply(numerator)
          .divide(denominator, 6, RoundingMode.FLOOR);
    }

    boolean exceedsTheWhole() {
      return numerator.compareTo(denominator) > 0;
    }
  }

  /** In the resource's own unit. */
  record Absolute(BigDecimal amount) implements ShareSpec {}
}
