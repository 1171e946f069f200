package allot.linux.user;

import static org.assertj.core.api.Assertions.assertThat;

import allot.linux.testing.Lab;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class UsersTest {
  @RegisterExtension final Lab lab = new Lab();

  @Test
  void anAccountIsWhatIdSays() throws Exception {
    for (int uid : new int[] {0, 65534}) {
      Account account = Users.lookup(uid);
      assertThat(account.name()).isEqualTo(lab.output("id -un " + uid));
      assertThat(account.gid()).asString().isEqualTo(lab.output("id -g " + uid));
      assertThat(account.groups()).containsOnly(lab.output("id -Gn " + uid).split(" "));
    }
  }

  @Test
  void aUidWithoutAnEntryIsKnownByItsNumber() throws Exception {
    int uid = (int) 3_999_999_999L;
    assertThat(Users.lookup(uid)).isEqualTo(new Account(uid, uid, "3999999999", Set.of()));
  }
}
