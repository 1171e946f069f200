package allot.agent.service;

import allot.agent.loop.EventLoop;
import allot.linux.sys.Descriptor;
import allot.linux.sys.Native;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Shared locks on the agent's directories, since systemd-tmpfiles ages nothing in a locked one. */
final class DirectoryLocks implements Closeable {
  private static final long RETRY_MILLIS = 60_000;

  private final EventLoop loop;
  private final List<Descriptor> held = new ArrayList<>();

  DirectoryLocks(EventLoop loop, Locations locations, Path execute) {
    this.loop = loop;
    Path own = Objects.requireNonNullElse(locations.enclosing(), locations.state());
    hold(own);
    if (!execute.startsWith(own)) {
      hold(execute);
    }
  }

  /** Keeps trying, since EXECUTE is made by the first job, and the cleaner takes the lock too. */
  private void hold(Path directory) {
    if (!tryToHold(directory)) {
      loop.after(RETRY_MILLIS, () -> hold(directory));
    }
  }

  private boolean tryToHold(Path directory) {
    try {
      Descriptor opened = Descriptor.open(directory.toString(), Native.DIRECTORY);
      if (opened.tryLockShared()) {
        return held.add(opened);
      }
      opened.close();
      return false;
    } catch (IOException e) {
      return false;
    }
  }

  @Override
  public void close() {
    held.forEach(Descriptor::close);
  }
}
