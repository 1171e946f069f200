package allot.core.machine;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.InputException;
import org.junit.jupiter.api.Test;

class GroupNamesTest {
  @Test
  void aGroupExistsIfAnyGroupKnobNamesIt() throws InputException {
    Setup setup =
        Setups.of(
            """
            GROUP_NAMES = a, a.b
            GROUP_QUOTA_A = 4
            GROUP_QUOTA_DYNAMIC_c = 0.5
            GROUP_MEMORY_QUOTA_d = 1G
            GROUP_MEMBERS_e = ana
            GROUP_ACCEPT_SURPLUS = true
            """);
    assertThat(setup.settings().groups()).containsExactly("a", "a.b", "c", "d", "e");
    assertThat(setup.warnings()).anyMatch(warning -> warning.contains("not enforced"));
  }
}
