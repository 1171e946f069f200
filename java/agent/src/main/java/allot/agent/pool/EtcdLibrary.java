package allot.agent.pool;

import allot.core.pool.PoolSettings;
import allot.linux.process.Installation;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Loads jetcd from {@code lib/pool} on first use, so that nothing else pays for its many jars. */
final class EtcdLibrary implements Store.Connector {
  private Store.@Nullable Connector loaded;

  @Override
  public Store connect(String endpoint, PoolSettings.Tls tls, Duration timeout) throws IOException {
    if (loaded == null) {
      loaded = load(Path.of(System.getProperty("allot.home", ""), "lib", "pool"));
    }
    return loaded.connect(endpoint, tls, timeout);
  }

  private static Store.Connector load(Path directory) throws IOException {
    String missing = "etcd's client is not in " + directory + "; install or build allot again";
    List<URL> jars = new ArrayList<>();
    try (Stream<Path> files = Files.list(directory)) {
      for (Path file : files.filter(path -> path.toString().endsWith(".jar")).sorted().toList()) {
        jars.add(file.toUri().toURL());
      }
    } catch (IOException e) {
      throw new IOException(missing, e);
    }
    ClassLoader loader = new URLClassLoader(jars.toArray(new URL[0]), Store.class.getClassLoader());
    Installation.openJars(loader);
    Thread.currentThread().setContextClassLoader(loader);
    return ServiceLoader.load(Store.Connector.class, loader)
        .findFirst()
        .orElseThrow(() -> new IOException(missing));
  }
}
