package allot.linux.enforce;

import allot.linux.cgroup.Cgroup;
import allot.linux.cgroup.Root;
import allot.linux.sys.KernelText;
import java.io.IOException;
import java.util.OptionalLong;

/** The cgroups of accounting groups: their memory caps, and what ended jobs have left in them. */
public final class GroupLimits {
  private static final String LIMIT = "memory.max";
  private static final String NO_LIMIT = "max";
  private static final int MIB_SHIFT = 20;

  private final Root root;

  GroupLimits(Root root) {
    this.root = root;
  }

  /**
   * Caps a group's memory, and reads the cap back. A lower cap kills nothing: the limit comes down
   * only as far as what the group has been granted or has left behind.
   *
   * @param path below the root
   */
  public void cap(String path, OptionalLong capMib, long grantedMib) throws IOException {
    Cgroup group = root.cgroup().child(path);
    if (capMib.isEmpty() && !group.exists()) {
      return;
    }
    root.makeGroup(group);
    String current = group.readLine(LIMIT);
    String wanted = NO_LIMIT;
    if (capMib.isPresent()) {
      long cap = capMib.getAsLong() << MIB_SHIFT;
      long limit = current.equals(NO_LIMIT) ? Long.MAX_VALUE : KernelText.number(current);
      long held = limit > cap ? (grantedMib + leftoverMib(path)) << MIB_SHIFT : 0;
      wanted = Long.toString(Math.max(cap, Math.min(limit, held)));
    }
    if (!current.equals(wanted)) {
      group.write(LIMIT, wanted);
      Tree.readBack(group, LIMIT, wanted);
    }
  }

  /** The tmpfs and shared memory charged to a group that no slot in it accounts for. */
  public long leftoverMib(String path) throws IOException {
    return CgroupMemory.leftoverIn(root.cgroup().child(path)) >> MIB_SHIFT;
  }
}
