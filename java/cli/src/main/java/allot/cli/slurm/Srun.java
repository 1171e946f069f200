package allot.cli.slurm;

import allot.core.InputException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Plans a step of the job that it is in, or else an {@code allot run}. */
record Srun(SlurmOptions options, Map<String, String> environment) implements Shim {
  Srun(Map<String, String> environment) {
    this(
        new SlurmOptions(
            SlurmRequest.OPTIONS + " exact overlap unbuffered,u pty",
            SlurmRequest.MEANINGLESS
                + " cpu-bind= cpu_bind= mpi= label,l kill-on-bad-exit,K wait,W="),
        environment);
  }

  @Override
  public boolean startsJobs() {
    return true;
  }

  @Override
  public List<String> run(List<String> command, Consumer<String> warnings)
      throws IOException, InputException {
    if (command.isEmpty()) {
      throw new InputException("name a command to run");
    }
    SlurmRequest request = new SlurmRequest(options, warnings);
    boolean inJob = environment.containsKey("SLURM_JOB_ID");
    long tasks = request.tasks().orElse(inJob ? variable("SLURM_NTASKS") : 1);
    List<String> plan = new ArrayList<>(request.preparation());
    List<String> words = new ArrayList<>();
    if (!inJob) {
      String name = options.text("job-name").orElse(command.get(0).replaceFirst(".*/", ""));
      plan.add(Shell.export("SLURM_JOB_NAME", name));
      words.addAll(List.of("exec", Shims.allot(), "run", "--name=" + name));
      words.addAll(request.arguments());
      words.addAll(List.of("--", Shims.launcher()));
    } else if (options.has("exact") || options.has("exclusive")) {
      // Such a step waits for a part of the job's slot, with memory in proportion.
      long cpus = tasks * options.count("cpus-per-task").orElse(variable("SLURM_CPUS_PER_TASK"));
      long share = variable("MEMORY") * cpus / variable("CORES");
      long memory = request.memoryMib(cpus, 0).filter(mib -> mib > 0).orElse(share);
      words.addAll(
          List.of(
              "exec", Shims.allot(), "run", "-q", "--cpus=" + cpus, "--memory=" + memory + "M"));
      request.arguments().stream()
          .filter(word -> word.matches("--(gpus|time|resource)=.*"))
          .forEach(words::add);
      words.addAll(List.of("--", Shims.launcher()));
    } else {
      Stream.of(
              "time",
              "signal",
              "mem",
              "mem-per-cpu",
              "gres",
              "gpus",
              "gpus-per-task",
              "gpus-per-node")
          .filter(options::has)
          .forEach(
              name ->
                  warnings.accept(
                      "--"
                          + name
                          + " is ignored: without --exact, a step shares all that its job has"));
    }
    words.addAll(
        List.of(
            "step",
            Long.toString(tasks),
            request.file("output", true),
            request.file("error", true),
            // The job's own files may be these, and be half written.
            options.text("open-mode").orElse(inJob ? "append" : "truncate")));
    if (!request.exportsAll()) {
      warnings.accept("a step has its caller's whole environment, whatever --export leaves out");
    }
    List<String> assignments =
        request.exports().stream().filter(export -> export.contains("=")).toList();
    if (!assignments.isEmpty()) {
      words.add("env");
      words.addAll(assignments);
    }
    words.addAll(command);
    String input = request.file("input", true);
    plan.add(
        Shell.line(words) + (input.matches("all|0|") ? "" : " <" + Shell.line(List.of(input))));
    return plan;
  }

  private long variable(String name) {
    String value = environment.getOrDefault(name, "");
    return value.matches("[1-9]\\d{0,8}") ? Long.parseLong(value) : 1;
  }
}
