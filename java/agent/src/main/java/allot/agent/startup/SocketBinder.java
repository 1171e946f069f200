package allot.agent.startup;

import allot.agent.config.Locations;
import allot.agent.state.JobFiles;
import allot.agent.state.StateDirectory;
import allot.linux.event.Listener;
import allot.linux.files.SmallFiles;
import allot.linux.process.Self;
import allot.linux.sys.Stat;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the agent's socket, and makes it again if it is deleted, as by a cleaner of /tmp. */
final class SocketBinder implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(SocketBinder.class);

  /** Well within the time for which a wrapper tries again. */
  private static final long CHECK_MILLIS = 1000;

  private static final int PERMISSIONS = 07777;

  private final Locations locations;
  private final Lifetime lifetime;

  /** The directories above the socket as they were at the start, outermost first. */
  private final SortedMap<Path, Stat> directories = new TreeMap<>();

  private Listener listener;
  private Closeable stateLock = () -> {};
  private boolean failing;

  SocketBinder(Locations locations, Lifetime lifetime) throws IOException {
    this.locations = locations;
    this.lifetime = lifetime;
    locations.makeSocketDirectory();
    for (Path up = locations.socket().getParent(); up != null; up = up.getParent()) {
      Stat stat = Stat.ofTarget(up.toString());
      if (stat != null) {
        directories.put(up, stat);
      }
    }
    listener = lifetime.listen(locations.socket(), Self.uid() == 0);
  }

  Listener listener() {
    return listener;
  }

  void watch(Agent.Running agent) {
    agent.loop().after(CHECK_MILLIS, () -> check(agent));
  }

  private void check(Agent.Running agent) {
    if (Files.notExists(locations.socket(), LinkOption.NOFOLLOW_LINKS)) {
      socketDeleted(agent);
    }
    watch(agent);
  }

  private void socketDeleted(Agent.Running agent) {
    if (lifetime.isStartedOnDemand() && agent.jobs().isEmpty()) {
      LOG.info("stopping, since {} was deleted and no job is left", locations.socket());
      agent.loop().stop();
      return;
    }
    try {
      restoreDirectories();
      Listener deleted = listener;
      listener = lifetime.listen(locations.socket(), Self.uid() == 0);
      agent.server().moveTo(listener);
      deleted.close();
      LOG.warn("{} had been deleted, and was made again", locations.socket());
      failing = false;
    } catch (IOException e) {
      if (!failing) {
        LOG.warn("{} was deleted, and cannot be made yet: {}", locations.socket(), e.getMessage());
      }
      failing = true;
    }
  }

  private void restoreDirectories() throws IOException {
    for (Map.Entry<Path, Stat> was : directories.entrySet()) {
      Stat now = Stat.of(was.getKey().toString());
      if (now == null) {
        SmallFiles.mkdirAtomically(was.getKey(), was.getValue().mode() & PERMISSIONS);
      } else if (now.uid() != was.getValue().uid() && now.uid() != Self.uid() && now.uid() != 0) {
        throw new IOException(was.getKey() + " now belongs to user " + now.uid() + "; remove it");
      }
    }
    if (Files.notExists(locations.state())) {
      stateLock.close();
      stateLock = StateDirectory.recreate(locations.state(), Self.uid() == 0);
    }
    JobFiles.makeDirectories(locations.jobFiles());
  }

  @Override
  public void close() throws IOException {
    try {
      listener.close();
    } finally {
      stateLock.close();
    }
  }
}
