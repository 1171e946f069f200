package allot.e2e;

import allot.e2e.harness.User;
import org.junit.jupiter.api.Tag;

/** Recovery from the records alone, with no cgroups. */
@Tag("slow")
class RecoveryByAncestryIT extends Recovery {
  @Override
  User user() {
    return User.ORDINARY;
  }
}
