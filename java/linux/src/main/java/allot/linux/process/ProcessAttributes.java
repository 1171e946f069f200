package allot.linux.process;

import allot.linux.event.Peer;
import allot.linux.sys.Errno;
import allot.linux.sys.KernelText;
import allot.linux.sys.Native;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a caller's children would inherit from it, as the kernel tells it.
 *
 * @param groups the supplementary ones
 * @param policy its scheduling policy, as {@code SCHED_*}
 * @param loginUid whom the audit log charges with its actions; -1 for nobody
 * @param coreFilter which kinds of memory a core dump holds, in hexadecimal; empty if none are made
 * @param limits each as the number of an {@code RLIMIT_*}, its soft value and its hard value, with
 *     -1 for none
 */
public record ProcessAttributes(
    int gid,
    List<Integer> groups,
    int umask,
    int nice,
    int policy,
    int loginUid,
    String coreFilter,
    List<String> limits) {
  private static final int ERANGE = -34;
  private static final int MOST_GROUPS = 65_536;

  /** Where the values start in a line of /proc/PID/limits. */
  private static final int LIMIT_COLUMN = 26;

  /** In /proc/PID/stat, counted from the first field after the name. */
  private static final int NICE_FIELD = 16;

  private static final int POLICY_FIELD = 38;

  /** Fails if the caller has ended, or has any id but those that it connected with. */
  public static ProcessAttributes of(Peer peer, Caller caller) throws IOException {
    List<Integer> gids = gidsOf(peer);
    List<String> limits = limitsIn(read(peer, "limits"));
    String stat = read(peer, "stat");
    String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
    String loginUid = KernelText.read("/proc/" + peer.pid() + "/loginuid");
    String coreFilter = KernelText.readOrEmpty("/proc/" + peer.pid() + "/coredump_filter").strip();
    // Read last: by executing a setuid program, a caller could have shown that program's limits.
    String status = read(peer, "status");
    if (!caller.process().isAlive()) {
      throw new IOException("the calling " + peer + " has ended");
    }
    if (!hasOnly(status, "Uid:", peer.uid()) || !hasOnly(status, "Gid:", gids.get(0))) {
      throw new IOException("the calling " + peer + " is setuid or setgid");
    }
    return new ProcessAttributes(
        gids.get(0),
        gids.stream().skip(1).sorted().distinct().toList(),
        Integer.parseInt(String.valueOf(KernelText.value(status, "Umask:")), 8),
        Integer.parseInt(fields[NICE_FIELD]),
        Integer.parseInt(fields[POLICY_FIELD]),
        loginUid == null ? -1 : Integer.parseUnsignedInt(loginUid.strip()),
        coreFilter,
        limits);
  }

  /** The gid and then the supplementary groups that the peer had when it connected. */
  private static List<Integer> gidsOf(Peer peer) throws IOException {
    int[] gids = new int[64];
    int count = Native.peerGroups(peer.fd(), gids);
    if (count == ERANGE) {
      gids = new int[1 + MOST_GROUPS];
      count = Native.peerGroups(peer.fd(), gids);
    }
    return Arrays.stream(gids, 0, Errno.check(count, "read the groups of", peer)).boxed().toList();
  }

  private static String read(Peer peer, String file) throws IOException {
    String text = KernelText.read("/proc/" + peer.pid() + "/" + file);
    if (text == null || text.isEmpty()) {
      throw new IOException("the calling " + peer + " has ended");
    }
    return text;
  }

  /** Whether the real, effective, saved and file-system ids are all this one. */
  private static boolean hasOnly(String status, String key, int id) {
    return Stream.of(String.valueOf(KernelText.value(status, key)).split("\t", -1))
        .allMatch(Integer.toUnsignedString(id)::equals);
  }

  /** The kernel lists them by their numbers, below a heading. */
  private static List<String> limitsIn(String table) {
    List<String> limits = new ArrayList<>();
    for (String line : table.lines().skip(1).toList()) {
      String[] values = line.substring(LIMIT_COLUMN).replace("unlimited", "-1").split(" +", -1);
      limits.add(limits.size() + " " + values[0] + " " + values[1]);
    }
    return limits;
  }
}
