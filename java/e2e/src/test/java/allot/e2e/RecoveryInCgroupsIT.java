package allot.e2e;

import allot.e2e.harness.NeedsRoot;
import allot.e2e.harness.User;
import org.junit.jupiter.api.Tag;

/** Recovery of a root agent, at this machine's level and again at the kernel level. */
@NeedsRoot
@Tag("recovery")
class RecoveryInCgroupsIT extends Recovery {
  @Override
  User user() {
    return User.SELF;
  }
}
