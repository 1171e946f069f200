package allot.cli.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.classad.Value;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class RenderBudgetTest {
  @Test
  void nothingIsEvaluatedOnceTheTimeIsUp() {
    AdView ad = new AdView(ClassAd.builder().put("Cpus", 2L).build(), 0);
    RenderBudget.set(100, Duration.ofSeconds(-1));
    try {
      assertThatIllegalStateException().isThrownBy(() -> ad.number("Cpus"));
      assertThatIllegalStateException().isThrownBy(() -> ad.evaluate(Expr.of(Value.UNDEFINED)));
    } finally {
      RenderBudget.remove();
    }
    assertThat(ad.number("Cpus")).isEqualTo(2);
  }
}
