package allot.agent.startup;

import allot.agent.config.Locations;
import allot.agent.loop.EventLoop;
import allot.linux.sys.Descriptor;
import allot.linux.sys.Native;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Shared locks on the agent's directories, since systemd-tmpfiles ages nothing in a locked one. */
final class DirectoryLocks implements Closeable {
  private static final long RENEWAL_MILLIS = 60_000;

  private final EventLoop loop;
  private final Map<Path, Descriptor> held = new HashMap<>();

  DirectoryLocks(EventLoop loop, Locations locations, Path execute) {
    this.loop = loop;
    Path own = Objects.requireNonNullElse(locations.enclosing(), locations.state());
    hold(own);
    if (!execute.startsWith(own)) {
      hold(execute);
    }
  }

  /** Again and again, since the directory may be made later, or deleted and made anew. */
  private void hold(Path directory) {
    loop.after(RENEWAL_MILLIS, () -> hold(directory));
    try {
      Descriptor opened = Descriptor.open(directory.toString(), Native.DIRECTORY);
      Descriptor needless = opened.tryLockShared() ? held.put(directory, opened) : opened;
      if (needless != null) {
        needless.close();
      }
    } catch (IOException e) {
      // EXECUTE is made by the first job that asks for disk.
    }
  }

  @Override
  public void close() {
    held.values().forEach(Descriptor::close);
  }
}
