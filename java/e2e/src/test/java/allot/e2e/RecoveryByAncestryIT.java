package allot.e2e;

import allot.e2e.harness.User;

/** Recovery from the records alone, with no cgroups. */
class RecoveryByAncestryIT extends Recovery {
  @Override
  User user() {
    return User.ORDINARY;
  }
}
