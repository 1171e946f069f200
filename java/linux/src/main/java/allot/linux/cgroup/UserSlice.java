package allot.linux.cgroup;

import java.io.IOException;

/** The cgroups that systemd-logind keeps for one user, who may have none at present. */
public final class UserSlice {
  /** Under the user's own limits like a session, but not ended with any. */
  private static final String WRAPPERS = "allot-wrappers";

  private final Hierarchy hierarchy;
  private final Cgroup slice;
  private final Cgroup manager;

  public UserSlice(Hierarchy hierarchy, int uid) {
    String number = Integer.toUnsignedString(uid);
    this.hierarchy = hierarchy;
    this.slice = hierarchy.top().child("user.slice/user-" + number + ".slice");
    this.manager = slice.child("user@" + number + ".service");
  }

  /** That of the user's own systemd, which makes scopes for whoever asks. */
  public Cgroup manager() {
    return manager;
  }

  /** Changes when that systemd makes or removes a cgroup. Empty while it does not run. */
  public String managerActivity() {
    try {
      return manager.readLine("cgroup.stat");
    } catch (IOException unreadable) {
      return "";
    }
  }

  /** Takes a process out of its login session, if it is in one. It needs root. */
  public void leaveSession(int pid) throws IOException {
    Cgroup at = hierarchy.cgroupOf(pid);
    if (at != null && at.name().startsWith("session-") && at.parent().equals(slice)) {
      Cgroup wrappers = slice.child(WRAPPERS);
      wrappers.make();
      wrappers.adopt(pid);
    }
  }

  /** Undoes {@link #leaveSession} once its processes have ended. */
  public void tidy() throws IOException {
    slice.child(WRAPPERS).remove();
  }
}
