package allot.e2e.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Owns the files, processes and cgroups of a test, and removes them all afterwards.
 *
 * <p>Register it with {@code @RegisterExtension}. In an instance field it lasts for one test. In a
 * static field its files and agents last for the class, and other commands end with their test.
 */
public final class Sandbox implements BeforeAllCallback, AfterEachCallback, AfterAllCallback {
  /** Every process started here inherits this, so that orphans can be found. */
  private static final String MARK = "E2E_SANDBOX";

  private static final int GRACE_TICKS = 100;
  private static final int TICK_MILLIS = 50;

  private final List<Running> commands = new ArrayList<>();
  private final List<Agent> agents = new ArrayList<>();
  private boolean lastsForClass;
  private Path directory;
  private Path cgroup;
  private int serial;

  /** A directory that every user can enter, and only the tester can write. */
  public Path directory() {
    if (directory == null) {
      directory = Await.unchecked(() -> Files.createTempDirectory(Machine.TEMPORARY, "allot-"));
      chmod(directory, "rwxr-xr-x");
    }
    return directory;
  }

  /** Where commands start. Every user can write it. */
  public Path work() {
    return subdirectory("work", "rwxrwxrwx", User.SELF);
  }

  /** A user's HOME, TMPDIR and ALLOT_RUNTIME_DIR. */
  public Path home(User user) {
    return subdirectory("home" + user.uid(), "rwx------", user);
  }

  /** Writes a file that every user can read, under {@link #directory()}. */
  public Path file(String name, String text) {
    Path file = directory().resolve(name);
    Machine.write(file, text);
    return chmod(file, "rw-r--r--");
  }

  /** Writes an executable sh script. */
  public Path script(String name, String body) {
    return chmod(file(name, "#!/bin/sh\n" + body + "\n"), "rwxr-xr-x");
  }

  /** A v2 cgroup to make others in, with the controllers that the machine has. Needs root. */
  public Path cgroup() {
    if (cgroup == null) {
      Path name = directory().getFileName();
      cgroup = Cgroups.makeWithControllers(Machine.CGROUP_MOUNT.orElseThrow().resolve(name));
    }
    return cgroup;
  }

  /** An agent with these lines as its configuration file, not yet started. */
  public Agent agent(String... configuration) {
    Agent agent = new Agent(this, "agent" + ++serial, String.join("\n", configuration));
    agents.add(agent);
    return agent;
  }

  /**
   * A command with allot on its PATH. Its ALLOT_SOCKET names a socket that nothing listens on, so
   * that it never reaches the machine's own agent; a test of the personal agent removes that.
   */
  public Command command(String... words) {
    String javaHome = System.getProperty("java.home");
    Map<String, String> environment = new HashMap<>();
    environment.put("PATH", Product.HOME + "/bin:" + javaHome + "/bin:/usr/bin:/bin:/usr/sbin");
    environment.put("JAVA_HOME", javaHome);
    environment.put("LANG", "C.UTF-8");
    environment.put("ALLOT_SOCKET", directory().resolve("no-agent").toString());
    environment.put(MARK, directory().toString());
    return new Command(this, List.of(words), environment);
  }

  public Command allot(String... arguments) {
    return command(Product.ALLOT.toString()).with(arguments);
  }

  public Command shell(String script) {
    return command("sh", "-c", script);
  }

  /** The living processes that were started here, and their descendants. */
  public List<ProcessHandle> processes() {
    String mark = MARK + "=" + directory() + "\0";
    return ProcessHandle.allProcesses()
        .filter(process -> Machine.procFile(Long.toString(process.pid()), "environ").contains(mark))
        .toList();
  }

  Running launch(ProcessBuilder builder) {
    Path stem = subdirectory("output", "rwxr-xr-x", User.SELF).resolve(Integer.toString(++serial));
    Running running = new Running(builder, stem);
    commands.add(running);
    return running;
  }

  Path subdirectory(String name, String mode, User owner) {
    Path path = directory().resolve(name);
    if (!Files.exists(path)) {
      chmod(Await.unchecked(() -> Files.createDirectory(path)), mode);
      Await.unchecked(() -> Files.setAttribute(path, "unix:uid", owner.uid()));
    }
    return path;
  }

  private static Path chmod(Path path, String mode) {
    return Await.unchecked(
        () -> Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode)));
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    lastsForClass = true;
  }

  @Override
  public void afterEach(ExtensionContext context) {
    if (context.getExecutionException().isPresent()) {
      agents.forEach(agent -> System.err.println("The log of " + agent + ":\n" + agent.log()));
    }
    if (lastsForClass) {
      commands.removeIf(command -> agents.stream().anyMatch(agent -> agent.is(command)));
      endCommands();
      agents.stream().filter(Agent::isAlive).forEach(Agent::awaitIdle);
    } else {
      close();
    }
  }

  @Override
  public void afterAll(ExtensionContext context) {
    close();
  }

  private void endCommands() {
    commands.forEach(Running::kill);
    commands.clear();
  }

  private void close() {
    if (directory == null) {
      return;
    }
    // An agent that a command started for itself must have the time to remove its own cgroups.
    agents.forEach(Agent::killIfAlive);
    processes().forEach(ProcessHandle::destroy);
    for (int i = 0; i < GRACE_TICKS && !processes().isEmpty(); i++) {
      Await.pause(TICK_MILLIS);
    }
    endCommands();
    Await.value("every process to die", this::killProcesses, List::isEmpty);
    if (cgroup != null) {
      Cgroups.remove(cgroup);
    }
    Machine.tool("chmod", "-R", "u+rwX", directory.toString());
    if (Machine.tool("rm", "-rf", directory.toString()) != 0) {
      throw new AssertionError("cannot remove " + directory);
    }
  }

  private List<ProcessHandle> killProcesses() {
    List<ProcessHandle> found = processes();
    found.forEach(ProcessHandle::destroyForcibly);
    return found;
  }
}
