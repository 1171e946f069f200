package allot.linux.process;

import allot.core.knob.Variable;
import allot.linux.sys.Descriptor;
import allot.linux.sys.Errno;
import allot.linux.sys.Native;
import allot.linux.sys.Stat;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Security;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/** Keeps a running agent whole while an upgrade replaces or removes Java's files, or allot's. */
public final class Installation {
  private static final int OLDEST_JAVA = 17;
  private static final Pattern JAVA_VERSION = Pattern.compile("JAVA_VERSION=\"(\\d{1,4})");

  /** The descriptors of the libraries that this process began with, by path. */
  private static final Map<Path, Integer> HELD = new TreeMap<>();

  private static @Nullable Path links;

  private Installation() {}

  /** Call it before any process is started. */
  public static void spawnWithoutHelper() {
    // By default Java starts each process through its jspawnhelper, which must be of its own build.
    System.getProperties().putIfAbsent("jdk.lang.Process.launchMechanism", "FORK");
  }

  /**
   * Opens now what would otherwise be opened at its first use.
   *
   * @param directory a place of the agent's own, which is made only after an upgrade
   */
  public static synchronized void hold(Path directory) throws IOException {
    links = directory;
    try (Stream<Path> files = Files.list(installed())) {
      for (Path file : files.filter(path -> path.toString().matches(".*\\.(jar|so)")).toList()) {
        int fd = Native.open(Native.CWD, Native.bytes(file.toString()), 0, 0);
        HELD.put(file, Errno.check(fd, "open", file));
      }
    }
    openJars(ClassLoader.getSystemClassLoader());
    // Java's own: its image of resources, java.security, and the library behind TCP sockets.
    Objects.requireNonNull(Object.class.getResource("Object.class"));
    Objects.requireNonNull(Security.getProperty("security.provider.1"));
    Objects.requireNonNull(ExtendedSocketOptions.TCP_KEEPIDLE);
  }

  /** The wrapper as it is now, so that the one that the agent starts is of its own version. */
  public static Descriptor holdWrapper() throws IOException {
    return Descriptor.open(installed().resolveSibling("bin/allot").toString(), Native.PATH_ONLY);
  }

  /** A class loader opens a jar when a search first reaches it, and this one reaches them all. */
  public static void openJars(ClassLoader loader) throws IOException {
    Objects.requireNonNull(Collections.list(loader.getResources("META-INF/MANIFEST.MF")));
  }

  /** The command line, as far as its flags, of a second JVM with this one's own libraries. */
  public static List<String> javaCommand() throws IOException {
    Path lib = libraries();
    List<String> jars;
    try (Stream<Path> files = Files.list(lib)) {
      // The main jar would bring in its neighbours, which may be newer than it is.
      jars =
          files
              .filter(file -> !file.endsWith("allot-cli.jar"))
              .map(Path::toString)
              .filter(file -> file.endsWith(".jar"))
              .sorted()
              .toList();
    }
    return List.of(
        java(),
        "-Djna.boot.library.path=" + lib,
        "-Djna.nounpack=true",
        "-cp",
        String.join(":", jars));
  }

  private static Path installed() {
    return Path.of(System.getProperty("allot.home", ""), "lib");
  }

  /** Where the libraries are, or else links to the descriptors that still hold them. */
  public static synchronized Path libraries() throws IOException {
    boolean replaced = false;
    for (Map.Entry<Path, Integer> file : HELD.entrySet()) {
      Stat now = Stat.ofTarget(file.getKey().toString());
      Stat held = Stat.ofTarget("/proc/self/fd/" + file.getValue());
      replaced |= now == null || held == null || now.inode() != held.inode();
    }
    Path directory = links;
    if (!replaced || directory == null) {
      return installed();
    }
    Map<Path, Path> wanted = new TreeMap<>();
    HELD.forEach(
        (file, fd) ->
            wanted.put(
                directory.resolve(file.getFileName()),
                Path.of("/proc/" + Native.pid() + "/fd/" + fd)));
    try (Stream<Path> old = Files.list(Files.createDirectories(directory))) {
      for (Path link : old.toList()) {
        if (!wanted.remove(link, Files.readSymbolicLink(link))) {
          Files.delete(link);
        }
      }
    }
    for (Map.Entry<Path, Path> link : wanted.entrySet()) {
      Files.createSymbolicLink(link.getKey(), link.getValue());
    }
    return directory;
  }

  /** This JVM's program, or once that has gone the one that a new agent would find. */
  private static String java() throws IOException {
    List<String> places = new ArrayList<>();
    places.add(System.getProperty("java.home") + "/bin");
    places.add(System.getProperty("allot.home") + "/runtime/bin");
    places.add(System.getenv().getOrDefault(Variable.JAVA_HOME.key(), "/usr") + "/bin");
    places.addAll(List.of(System.getenv().getOrDefault("PATH", "").split(":", -1)));
    places.add("/usr/bin");
    for (String name : Objects.requireNonNullElse(new File("/usr/lib/jvm").list(), new String[0])) {
      if (Files.exists(Path.of("/usr/lib/jvm", name, "release"))) {
        places.add("/usr/lib/jvm/" + name + "/bin");
      }
    }
    for (String place : places) {
      Path program = Path.of(place, "java");
      if (program.isAbsolute() && Files.isExecutable(program) && isNewEnough(program)) {
        return program.toString();
      }
    }
    throw new IOException(
        "the agent's Java has been removed, and JAVA_HOME, PATH and /usr/lib/jvm have no other of"
            + " version "
            + OLDEST_JAVA
            + " or later; install one, or restart the agent");
  }

  private static boolean isNewEnough(Path program) throws IOException {
    Path release = program.toRealPath().resolveSibling("../release");
    Matcher version = JAVA_VERSION.matcher(Files.exists(release) ? Files.readString(release) : "");
    return !version.find() || Integer.parseInt(version.group(1)) >= OLDEST_JAVA;
  }
}
