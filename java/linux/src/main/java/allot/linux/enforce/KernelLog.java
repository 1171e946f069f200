package allot.linux.enforce;

import allot.linux.sys.Descriptor;
import allot.linux.sys.KernelText;
import allot.linux.sys.Native;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.OptionalLong;

/** Tells the out-of-memory killer's work from anyone's SIGKILL, where no cgroup records it. */
final class KernelLog {
  /** No record is longer. */
  private static final int RECORD_BYTES = 8192;

  private static final String SIZE = "anon-rss:";

  private static volatile long lastSeen;

  private KernelLog() {}

  /** How many processes the kernel has killed for memory since it started. */
  static long oomKills() throws IOException {
    lastSeen = KernelText.number(KernelText.readList("/proc/vmstat"), "oom_kill");
    return lastSeen;
  }

  /** No more than {@link #oomKills}, and free. */
  static long oomKillsLastSeen() {
    return lastSeen;
  }

  /** The anonymous bytes that a process had when it was killed; empty too if we may not know. */
  static OptionalLong sizeWhenKilled(int pid) throws IOException {
    OptionalLong size = OptionalLong.empty();
    int fd = Native.open(Native.CWD, Native.bytes("/dev/kmsg"), 0, 0);
    if (fd < 0) {
      return size;
    }
    try (Descriptor log = Descriptor.of(fd, "/dev/kmsg")) {
      byte[] bytes = new byte[RECORD_BYTES];
      // A read at the end would wait for the next record.
      while (Native.poll(log.fd(), Native.READABLE, 0) > 0) {
        int length = Native.read(log.fd(), bytes, 0, bytes.length);
        if (length <= 0) {
          break;
        }
        String record = new String(bytes, 0, length, StandardCharsets.UTF_8);
        if (record.contains(": Killed process " + pid + " (") && record.contains(SIZE)) {
          int at = record.lastIndexOf(SIZE) + SIZE.length();
          size = OptionalLong.of(KernelText.numberAt(record, at) << 10);
        }
      }
    }
    return size;
  }
}
