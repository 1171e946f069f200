package allot.core.pool;

import static org.assertj.core.api.Assertions.assertThat;

import allot.classad.Expr;
import allot.classad.Value;
import allot.core.InputException;
import allot.core.schedule.Node;
import java.util.Map;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class DefragTest {
  private static final Shape WHOLE = new Shape(true, OptionalLong.empty());
  private static final Map<String, Shape> SHAPES =
      Map.of("a", costing(30), "b", costing(10), "c", costing(20), "d", WHOLE);

  private static Shape costing(long waste) {
    return new Shape(false, OptionalLong.of(waste));
  }

  private static Defrag policy(double perHour, long concurrent, long whole) {
    return new Defrag(600, perHour, concurrent, whole, freeCpus(8), Expr.of(Value.of(true)));
  }

  @Test
  void wasteIsTheTimeThatFreedCpusLieIdle() throws InputException {
    Advert advert = Adverts.of("a", "", new Adverts.Running(2, 100), new Adverts.Running(5, 10));

    assertThat(DrainEstimate.of(advert, freeCpus(8), Node.NOW))
        .contains(new DrainEstimate(8, 1 * 10 + 6 * 90, false));
    assertThat(DrainEstimate.of(advert, freeCpus(4), Node.NOW))
        .contains(new DrainEstimate(6, 10, false));
    assertThat(DrainEstimate.of(advert, freeCpus(1), Node.NOW))
        .contains(new DrainEstimate(1, 0, true));
    assertThat(DrainEstimate.of(advert, freeCpus(9), Node.NOW)).isEmpty();
  }

  @Test
  void onlyAWillingMachineThatIsNotWholeOffersItself() throws InputException {
    Advert busy = Adverts.busy("a", "", 7);
    Shape unwilling = new Shape(false, OptionalLong.empty());

    assertThat(policy(1, 1, 1).shapeOf(busy, Node.NOW)).isEqualTo(costing(60));
    assertThat(policy(1, 1, 1).shapeOf(Adverts.of("a", ""), Node.NOW)).isEqualTo(WHOLE);
    assertThat(policy(0, 1, 1).shapeOf(busy, Node.NOW)).isEqualTo(unwilling);
    assertThat(policy(1, 1, 1).shapeOf(Adverts.draining(busy), Node.NOW)).isEqualTo(unwilling);
  }

  @Test
  void theCheapestAreChosenWithinEachLimit() {
    DrainList none = DrainList.EMPTY;

    assertThat(policy(60, -1, -1).choose(SHAPES, none, Node.NOW)).containsExactly("b", "c", "a");
    assertThat(policy(12, -1, -1).choose(SHAPES, none, Node.NOW)).containsExactly("b", "c");
    assertThat(policy(60, 1, -1).choose(SHAPES, none, Node.NOW)).containsExactly("b");
    assertThat(policy(60, 1, -1).choose(SHAPES, none.with("silent"), Node.NOW)).isEmpty();
    assertThat(policy(60, -1, 3).choose(SHAPES, none.with("b"), Node.NOW)).containsExactly("c");
    assertThat(policy(0, -1, -1).choose(SHAPES, none, Node.NOW)).isEmpty();
  }

  @Test
  void theHourlyRateHoldsOverADay() {
    for (double perHour : new double[] {0.5, 2, 5, 6, 15}) {
      Defrag policy = policy(perHour, -1, -1);
      DrainList list = DrainList.EMPTY;
      int starts = 0;
      for (long now = Node.NOW; now < Node.NOW + 86_400; now += 600) {
        for (String machine : policy.choose(SHAPES, list, now)) {
          list = policy.afterStart(list, machine, now).without(machine);
          starts++;
        }
      }
      assertThat(starts).isBetween((int) (24 * perHour), (int) (24 * perHour) + 1);
    }
  }

  private static Expr freeCpus(long cpus) {
    Expr free = new Expr.Reference(Expr.Scope.NONE, "Cpus");
    return new Expr.Binary(Expr.Operator.GREATER_OR_EQUAL, free, Expr.of(Value.of(cpus)));
  }
}
