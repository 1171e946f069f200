package allot.linux.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfinementTest {
  @ParameterizedTest
  @CsvSource({
    "'', '', false",
    "docker-default (enforce), docker-default (enforce), false",
    "vscode (unconfined), unconfined, false",
    "snap.code.code (complain), unconfined, true",
    "unconfined_u:unconfined_r:unconfined_t:s0-s0:c0.c1023, system_u:system_r:unconfined_service_t:s0, false",
    "unconfined_u:unconfined_r:sandbox_t:s0, system_u:system_r:unconfined_service_t:s0, true",
    "user_u:user_r:user_t:s0, system_u:system_r:unconfined_service_t:s0, true",
  })
  void onlyALabelThatConfinesIsADifference(String callers, String agents, boolean differs) {
    Confinement caller = new Confinement(Map.of(), callers);
    assertThat(caller.differenceFrom(new Confinement(Map.of(), agents)).isPresent())
        .isEqualTo(differs);
  }
}
