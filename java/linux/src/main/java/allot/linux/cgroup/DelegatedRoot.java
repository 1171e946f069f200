package allot.linux.cgroup;

import allot.linux.sys.Stat;
import java.io.IOException;

/** A cgroup that HTCondor has made for a job and handed to its user, as a root for sub-slots. */
public final class DelegatedRoot {
  private DelegatedRoot() {}

  public static Cgroup cgroupAt(String directory) {
    return new Cgroup(directory);
  }

  public static boolean isDelegatedTo(String directory, int uid) {
    try {
      Stat found = Stat.of(directory);
      return found != null && found.uid() == uid;
    } catch (IOException hidden) {
      return false;
    }
  }

  /** Any processes that it holds step into a child, where they are under the same limits. */
  public static Root take(Hierarchy hierarchy, Cgroup cgroup) throws IOException {
    if (!cgroup.exists()) {
      throw new IOException("HTCondor has removed the cgroup");
    }
    if (cgroup.processes().length > 0) {
      Cgroup outside = cgroup.child(Names.OUTSIDE);
      outside.make();
      CgroupEvacuation.moveAll(cgroup, outside);
    }
    Root root = Root.take(hierarchy, cgroup, hierarchy.top(), null);
    root.unlock();
    return root;
  }
}
