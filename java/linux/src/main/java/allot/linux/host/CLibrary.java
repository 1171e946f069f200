package allot.linux.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.core.topology.CpuSet;
import com.sun.jna.LastErrorException;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.NativeLong;
import com.sun.jna.Platform;
import java.util.Arrays;

/** What the C library says about this process and its machine. */
final class CLibrary {
  /** Room for 65,536 CPUs; the kernel refuses a mask smaller than its own. */
  private static final int MASK_WORDS = 1024;

  /** {@code struct utsname} is six strings of this many bytes. */
  private static final int NAME_BYTES = 65;

  private static final int NAMES = 6;
  private static final int NODE_NAME = 1;
  private static final int MACHINE = 4;

  static {
    // Without this JNA runs ldconfig to learn where libraries are, which dlopen knows already.
    System.getProperties().putIfAbsent("jna.platform.library.path", "");
  }

  private CLibrary() {}

  /** The online CPUs that this thread may run on. */
  static CpuSet affinity() {
    long[] mask = new long[MASK_WORDS];
    call("sched_getaffinity", 0, new NativeLong((long) MASK_WORDS * Long.BYTES), mask);
    return CpuSet.ofMask(mask);
  }

  static int pageSize() {
    return call("getpagesize");
  }

  static String hostname() {
    return uname(NODE_NAME);
  }

  /** Such as {@code x86_64}. */
  static String machine() {
    return uname(MACHINE);
  }

  private static String uname(int field) {
    byte[] names = new byte[NAMES * NAME_BYTES];
    call("uname", names);
    return Native.toString(
        Arrays.copyOfRange(names, field * NAME_BYTES, (field + 1) * NAME_BYTES), UTF_8.name());
  }

  /** By name and not through an interface, whose proxy would cost more than all these calls. */
  private static int call(String function, Object... arguments) {
    int result =
        NativeLibrary.getInstance(Platform.C_LIBRARY_NAME)
            .getFunction(function)
            .invokeInt(arguments);
    if (result < 0) {
      throw new LastErrorException(function + " failed with errno " + Native.getLastError());
    }
    return result;
  }
}
