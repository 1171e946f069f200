package allot.e2e.harness;

import java.util.List;

/** Who runs a command. No account is created: root takes on a spare id. */
public enum User {
  /** Whoever runs the tests. */
  SELF(Machine.UID),
  /** Never root. It differs from SELF only in tests that have root. */
  ORDINARY(Machine.IS_ROOT ? 65534 : Machine.UID),
  /** A second ordinary user, for tests that have root. */
  OTHER(65533);

  private final int uid;

  User(int uid) {
    this.uid = uid;
  }

  public int uid() {
    return uid;
  }

  /** What to put before a command to run it as this user, with the same pid. */
  public List<String> prefix() {
    return uid == Machine.UID
        ? List.of()
        : List.of("setpriv", "--reuid=" + uid, "--regid=" + uid, "--clear-groups");
  }
}
