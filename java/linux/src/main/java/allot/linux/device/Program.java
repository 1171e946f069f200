package allot.linux.device;

import allot.linux.sys.Descriptor;
import allot.linux.sys.Errno;
import allot.linux.sys.Native;
import java.io.Closeable;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * A device program in the kernel. It lasts while it is open or attached to a cgroup.
 *
 * @param name tells allot's programs from others, also after a restart
 */
record Program(Descriptor descriptor, int id, String name) implements Closeable {
  private static final String SHOWN = "a device filter";
  private static final int NAME_BYTES = 16;

  static Program load(String name, byte[] code) throws IOException {
    return describe(Errno.check(Native.loadDeviceFilter(code, Native.bytes(name)), "load", SHOWN));
  }

  /** Null if the program has gone. */
  static @Nullable Program open(int id) throws IOException {
    int fd = Native.openProgram(id);
    return fd == Errno.ENOENT ? null : describe(fd);
  }

  private static Program describe(int fd) throws IOException {
    Descriptor descriptor = Descriptor.of(fd, SHOWN);
    byte[] name = new byte[NAME_BYTES];
    int id = Native.describeProgram(fd, name);
    if (id < 0) {
      descriptor.close();
      throw new Errno(id, "examine", SHOWN);
    }
    return new Program(descriptor, id, new String(name, StandardCharsets.US_ASCII).trim());
  }

  @Override
  public void close() {
    descriptor.close();
  }
}
