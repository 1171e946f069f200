package allot.linux.device;

import allot.linux.cgroup.Cgroup;
import allot.linux.sys.Descriptor;
import allot.linux.sys.Errno;
import allot.linux.sys.Native;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The device programs on one cgroup. They stay when the process that attached them has gone. */
record Attachments(Cgroup cgroup, Descriptor directory) implements Closeable {
  /** Every program from here to the root must allow an open, so filters nest. */
  private static final int ALLOW_MULTI = 2;

  private static final int E2BIG = -7;

  /** Null if there is no such cgroup. */
  static @Nullable Attachments of(Cgroup cgroup) throws IOException {
    Descriptor directory = cgroup.openDirectory();
    return directory == null ? null : new Attachments(cgroup, directory);
  }

  /**
   * Leaves this program here, once, and no other of its name. The new one is attached before an old
   * one is detached, so there is no moment without a filter.
   */
  void install(Program program) throws IOException {
    List<Integer> before = ids(false);
    if (!before.contains(program.id())) {
      attach(program);
    }
    if (!inForce().contains(program.id())) {
      throw new IOException(
          "the device filter that was attached to " + cgroup + " is not in force");
    }
    detach(before, other -> other.id() != program.id() && other.name().equals(program.name()));
  }

  private void attach(Program program) throws IOException {
    int result = Native.attachDeviceFilter(directory.fd(), program.descriptor().fd(), ALLOW_MULTI);
    if (result < 0) {
      String failure = new Errno(result, "attach a device filter to", cgroup).getMessage();
      if (result == Errno.EPERM) {
        failure +=
            "; it or a cgroup above it has a filter that allows no other, so have that one attached"
                + " with BPF_F_ALLOW_MULTI, or set CGROUP_ROOT to a cgroup outside it";
      } else if (result == E2BIG) {
        failure += "; it has the 64 filters that the kernel allows, so have some detached";
      }
      throw new IOException(failure);
    }
  }

  /** Returns how many there were. */
  int remove(Predicate<String> named) throws IOException {
    return detach(ids(false), program -> named.test(program.name()));
  }

  private int detach(List<Integer> ids, Predicate<Program> unwanted) throws IOException {
    int count = 0;
    for (int id : ids) {
      try (Program program = Program.open(id)) {
        if (program != null && unwanted.test(program)) {
          int result = Native.detachDeviceFilter(directory.fd(), program.descriptor().fd());
          if (result != Errno.ENOENT) {
            Errno.check(result, "detach a device filter from", cgroup);
            count++;
          }
        }
      }
    }
    return count;
  }

  List<String> names() throws IOException {
    List<String> names = new ArrayList<>();
    for (int id : ids(false)) {
      try (Program program = Program.open(id)) {
        if (program != null) {
          names.add(program.name());
        }
      }
    }
    return names;
  }

  /** The ids of all the programs that a process here must pass. */
  List<Integer> inForce() throws IOException {
    return ids(true);
  }

  List<Integer> ids(boolean withInherited) throws IOException {
    for (int[] ids = new int[8]; ; ids = new int[ids.length * 8]) {
      int count = Native.listDeviceFilters(directory.fd(), withInherited, ids);
      if (Errno.check(count, "list the device filters of", cgroup) <= ids.length) {
        return Arrays.stream(ids, 0, count).boxed().toList();
      }
    }
  }

  @Override
  public void close() {
    directory.close();
  }
}
