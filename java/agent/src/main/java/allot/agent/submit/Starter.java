package allot.agent.submit;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.core.submit.Launch;
import allot.core.submit.Submission.Job;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Starts jobs through {@code allot run --detach}, so that each is the caller's own process.
 *
 * @param base the directory of submission
 */
public record Starter(Path wrapper, Path base, Set<String> callerVariables) {
  private static final String PLAIN_PATH = "/usr/local/bin:/usr/bin:/bin";

  /**
   * The agent's first answer.
   *
   * @param number absent if the job was refused
   * @param messages what the wrapper said: notices, or the refusal
   */
  public record Outcome(Optional<String> number, List<String> messages) {}

  public Outcome start(Job job) throws IOException {
    List<String> command = new ArrayList<>(List.of(wrapper.toString()));
    command.addAll(arguments(job));
    Path directory = directory(job);
    ProcessBuilder builder =
        CallerEnvironment.process(command)
            .directory(directory.toFile())
            .redirectInput(new File("/dev/null"));
    Map<String, String> environment = builder.environment();
    // These two speak for `allot run`; a submit file is its own whole request.
    environment.remove("CONDOR_SUBMIT_SPECS");
    environment.remove("CONDOR_REQUIREMENTS");
    environment.computeIfPresent("PWD", (name, callers) -> directory.normalize().toString());
    environment.computeIfPresent("ALLOT_SOCKET", (name, socket) -> absolute(socket));
    Process process = builder.start();
    // Standard output is one short line, so it cannot fill its pipe while this is read.
    String messages = new String(process.getErrorStream().readAllBytes(), UTF_8);
    String number = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    boolean accepted = process.onExit().join().exitValue() == 0;
    return new Outcome(
        accepted ? Optional.of(number) : Optional.empty(), messages.lines().toList());
  }

  public Path directory(Job job) {
    return Preflight.directory(job.launch(), base);
  }

  /** The wrapper's arguments. */
  public List<String> arguments(Job job) {
    Launch launch = job.launch();
    List<String> words = new ArrayList<>(List.of("run", "--detach"));
    launch.input().ifPresent(file -> words.addAll(List.of("--input", file.value())));
    launch.output().ifPresent(file -> words.addAll(List.of("--output", file.value())));
    launch.error().ifPresent(file -> words.addAll(List.of("--error", file.value())));
    Map<String, String> variables = new TreeMap<>();
    if (!launch.inheritsEverything()) {
      words.add("--env-clear");
      variables.put("PATH", "PATH=" + PLAIN_PATH);
      // By name only: any user can read a command line, and these may hold secrets.
      callerVariables.stream()
          .filter(name -> !name.isEmpty() && (name.equals("HOME") || launch.inherits(name)))
          .forEach(name -> variables.put(name, name));
    }
    launch.environment().forEach((name, value) -> variables.put(name, name + "=" + value));
    variables.values().forEach(variable -> words.addAll(List.of("--env", variable)));
    job.request().forEach(line -> words.addAll(List.of("-a", line)));
    words.addAll(List.of("--", absolute(launch.executable().value())));
    words.addAll(launch.arguments());
    return words;
  }

  private String absolute(String path) {
    return path.isEmpty() ? path : base.resolve(path).toString();
  }
}
