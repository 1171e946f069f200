package allot.linux.user;

import static org.assertj.core.api.Assertions.assertThat;

import allot.linux.testing.Lab;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class UsersTest {
  @RegisterExtension final Lab lab = new Lab();

  @Test
  void anAccountIsWhatIdSays() throws Exception {
    for (int uid : new int[] {0, 65534}) {
      Account account = new Users().account(uid).orElseThrow();
      assertThat(account.name()).isEqualTo(lab.output("id -un " + uid));
      assertThat(account.gid()).asString().isEqualTo(lab.output("id -g " + uid));
      assertThat(account.groups()).containsOnly(lab.output("id -Gn " + uid).split(" "));
    }
  }

  @Test
  void aUidWithoutAnEntryIsKnownByItsNumber() throws Exception {
    int uid = (int) 3_999_999_999L;
    assertThat(new Users().account(uid)).isEmpty();
    assertThat(Users.loginOf("3999999999")).contains("3999999999");
  }
}
