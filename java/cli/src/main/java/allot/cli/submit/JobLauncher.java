package allot.cli.submit;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.agent.protocol.Starter;
import allot.core.InputException;
import allot.core.Text;
import allot.core.knob.Variable;
import allot.core.submit.Command;
import allot.core.submit.Launch;
import allot.core.submit.Submission.Job;
import allot.linux.files.FileNames;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Starts jobs through {@code allot run --detach}, so that each is the caller's own process.
 *
 * @param base the directory of submission
 * @param options of the command line's request, each as {@code NAME=VALUE}
 */
public record JobLauncher(Path base, Map<String, String> environment, List<String> options) {
  private static final String PLAIN_PATH = "/usr/local/bin:/usr/bin:/bin";

  /** These two add to the request of {@code allot run}, but not to that of a submit file. */
  private static final List<String> UNSET =
      List.of(Variable.CONDOR_SUBMIT_SPECS.key(), Variable.CONDOR_REQUIREMENTS.key());

  /** Fails on the first job whose program could not be executed. */
  public void requireExecutable(List<Job> jobs) throws IOException, InputException {
    Set<List<String>> checked = new HashSet<>();
    for (Job job : jobs) {
      Launch launch = job.launch();
      if (checked.add(
          List.of(launch.executable().value(), variables(launch).getOrDefault("PATH", "")))) {
        Starter.Outcome outcome = Starter.check(request(job));
        if (!outcome.accepted()) {
          String cause = String.join(" ", outcome.messages()).replaceFirst("^allot: ", "");
          throw launch.executable().error(Text.printable(cause));
        }
      }
    }
  }

  public Starter.Outcome start(Job job) throws IOException {
    return Starter.run(request(job));
  }

  private Starter.Request request(Job job) {
    Optional<String> directory = job.launch().directory().map(Command::value);
    List<String> set = new ArrayList<>();
    if (directory.isPresent() && environment.containsKey("PWD")) {
      set.add("PWD=" + FileNames.name(directory(job).normalize()));
    }
    String socket = environment.get(Variable.ALLOT_SOCKET.key());
    if (directory.isPresent() && socket != null) {
      set.add(Variable.ALLOT_SOCKET.key() + "=" + absolute(socket));
    }
    return new Starter.Request(arguments(job), directory, set, UNSET);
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
    if (!launch.inheritsEverything()) {
      words.add("--env-clear");
    }
    variables(launch).values().forEach(variable -> words.addAll(List.of("--env", variable)));
    // An ad holds text, so there a file name's other bytes become question marks.
    job.request()
        .forEach(line -> words.addAll(List.of("-a", new String(line.getBytes(UTF_8), UTF_8))));
    options.forEach(
        option ->
            words.add(
                "--" + option.replaceFirst("^(whole-cores|gpu-numbers|preemptible)=yes$", "$1")));
    words.add("--");
    words.addAll(command(job));
    return words;
  }

  List<String> command(Job job) {
    List<String> words = new ArrayList<>(List.of(absolute(job.launch().executable().value())));
    words.addAll(job.launch().arguments());
    return words;
  }

  /** The job's own variables, each as {@code NAME=VALUE}. */
  List<String> assignments(Job job) {
    List<String> all = new ArrayList<>();
    if (job.launch().inherits("PWD") || job.launch().inherits(Variable.ALLOT_SOCKET.key())) {
      request(job).set().stream()
          .filter(set -> job.launch().inherits(set.split("=", 2)[0]))
          .forEach(all::add);
    }
    variables(job.launch())
        .forEach(
            (name, word) -> {
              if (!word.equals(name)) {
                all.add(word);
              } else if (all.stream().noneMatch(set -> set.startsWith(name + "="))) {
                all.add(name + "=" + environment.get(name));
              }
            });
    return all;
  }

  /** By name, each value of {@code --env}. */
  private Map<String, String> variables(Launch launch) {
    Map<String, String> variables = new TreeMap<>();
    if (!launch.inheritsEverything()) {
      variables.put("PATH", "PATH=" + PLAIN_PATH);
      // By name only: --dry-run prints this, and these may hold secrets.
      environment.keySet().stream()
          .filter(name -> name.equals("HOME") || launch.inherits(name))
          .forEach(name -> variables.put(name, name));
    }
    launch.environment().forEach((name, value) -> variables.put(name, name + "=" + value));
    return variables;
  }

  private String absolute(String path) {
    return path.isEmpty() ? path : FileNames.name(base.resolve(FileNames.path(path)));
  }
}
