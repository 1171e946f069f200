package allot.linux.cgroup;

import java.nio.file.Path;

/** Lets an ordinary directory stand in for a cgroup of a kernel that tests cannot boot. */
public final class FakeCgroups {
  private FakeCgroups() {}

  public static Cgroup at(Path directory) {
    return new Cgroup(directory.toString());
  }
}
