package allot.e2e.harness;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A command about to run in a sandbox, with nothing of the tester's own environment. */
public final class Command {
  private final Sandbox sandbox;
  private final List<String> words;
  private final Map<String, String> environment;
  private final List<String> prefix = new ArrayList<>();
  private final List<String> removed = new ArrayList<>();
  private User user = User.SELF;
  private Path directory;

  Command(Sandbox sandbox, List<String> words, Map<String, String> environment) {
    this.sandbox = sandbox;
    this.words = new ArrayList<>(words);
    this.environment = new LinkedHashMap<>(environment);
    this.directory = sandbox.work();
  }

  /** Adds arguments at the end. */
  public Command with(String... arguments) {
    words.addAll(List.of(arguments));
    return this;
  }

  public Command env(String name, String value) {
    environment.put(name, value);
    removed.remove(name);
    return this;
  }

  public Command unset(String name) {
    removed.add(name);
    return this;
  }

  public Command as(User user) {
    this.user = user;
    return this;
  }

  public Command in(Path directory) {
    this.directory = directory;
    return this;
  }

  /** Starts the command inside a v2 cgroup, as a batch system would. */
  public Command inCgroup(Path cgroup) {
    prefix.addAll(
        List.of("sh", "-c", "echo $$ >\"$0/cgroup.procs\" && exec \"$@\"", cgroup.toString()));
    return this;
  }

  /** Starts it with a pipe for standard input, which stays open until the test closes it. */
  public Running start() {
    List<String> whole = new ArrayList<>(prefix);
    whole.addAll(user.prefix());
    whole.addAll(words);
    ProcessBuilder builder = new ProcessBuilder(whole).directory(directory.toFile());
    builder.environment().clear();
    for (String name : List.of("HOME", "TMPDIR", "ALLOT_RUNTIME_DIR")) {
      builder.environment().put(name, sandbox.home(user).toString());
    }
    builder.environment().putAll(environment);
    builder.environment().keySet().removeAll(removed);
    return sandbox.launch(builder);
  }

  /** Runs it to its end, with no input. */
  public Result run() {
    return start().finish();
  }
}
