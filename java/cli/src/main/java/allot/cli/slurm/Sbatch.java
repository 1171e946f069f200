package allot.cli.slurm;

import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.linux.files.FileNames;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Plans the {@code allot submit} for a batch script. */
record Sbatch(SlurmOptions options, List<String> words, Map<String, String> environment)
    implements Shim {
  private static final String OPTIONS =
      "array,a= dependency,d= begin,b= hold,H nice no-requeue requeue wrap= parsable wait,W ";

  /** What a job has even under {@code --export=NONE}. */
  private static final List<String> LOGIN_VARIABLES =
      List.of("HOME", "USER", "LOGNAME", "SHELL", "PATH", "JAVA_HOME", "XDG_STATE_HOME");

  /** The variables that stand for options. */
  private static final Map<String, String> VARIABLES =
      Map.of(
          "SBATCH_ACCOUNT", "account",
          "SBATCH_JOB_NAME", "job-name",
          "SBATCH_TIMELIMIT", "time",
          "SBATCH_MEM_PER_NODE", "mem",
          "SBATCH_GRES", "gres",
          "SBATCH_EXPORT", "export");

  Sbatch(List<String> words, Map<String, String> environment) {
    this(
        new SlurmOptions(
            OPTIONS + SlurmRequest.OPTIONS,
            SlurmRequest.MEANINGLESS + " get-user-env kill-on-invalid-dep="),
        words,
        environment);
  }

  @Override
  public boolean startsJobs() {
    return true;
  }

  @Override
  public List<String> run(List<String> operands, Consumer<String> warnings)
      throws IOException, InputException {
    BatchScript script = script(operands);
    options.clear();
    script.readDirectives(options, warnings);
    for (String variable : environment.keySet()) {
      if (VARIABLES.containsKey(variable)) {
        String option = "--" + VARIABLES.get(variable) + "=" + environment.get(variable);
        options.read(List.of(option), false, Place.of(variable));
      } else if (variable.startsWith("SBATCH_")) {
        warnings.accept(Text.printable(variable) + " is ignored");
      }
    }
    options.read(words, true, Place.of("its arguments"));

    SlurmRequest request = new SlurmRequest(options, warnings);
    String name = options.text("job-name").orElse(script.source().replaceFirst(".*/", ""));
    List<String> plan = new ArrayList<>();
    plan.add("forget_enclosing_job");
    plan.add("export SLURM_SUBMIT_DIR=\"$PWD\" SLURM_SUBMIT_HOST=\"$HOSTNAME\"");
    plan.add(Shell.export("SLURM_JOB_NAME", name));
    request.tasks().ifPresent(n -> plan.add("export SLURM_NTASKS=" + n + " SLURM_NPROCS=" + n));
    plan.addAll(request.preparation());
    plan.addAll(script.exports());

    String form =
        options.has("parsable") ? "%s\n" : options.has("quiet") ? "" : "Submitted batch job %s\n";
    List<String> submit =
        new ArrayList<>(List.of("submit", form, options.has("wait") ? "wait" : ""));
    submit.add("--name=" + name);
    submit.addAll(request.arguments());
    addEnvironment(submit, request);
    addScheduling(submit, name);
    Optional<ArraySpec> array = addArray(submit, plan);
    addStreamsAndLauncher(submit, request, array);
    submit.addAll(script.interpreter());
    submit.addAll(operands.stream().skip(1).toList());
    plan.add(Shell.line(submit));
    return plan;
  }

  private BatchScript script(List<String> operands) throws IOException, InputException {
    if (options.has("wrap")) {
      if (!operands.isEmpty()) {
        throw new InputException("--wrap cannot go with a script; quote the whole command");
      }
      return BatchScript.of(
          "wrap", FileNames.encode("#!/bin/sh\n" + options.text("wrap").orElseThrow() + "\n"));
    }
    if (operands.isEmpty()) {
      return BatchScript.of("sbatch", System.in.readNBytes(BatchScript.MOST_BYTES + 1));
    }
    Path path = FileNames.path(operands.get(0));
    if (!Files.isReadable(path) || Files.isDirectory(path)) {
      throw new InputException("Unable to open file " + operands.get(0));
    }
    try (InputStream in = Files.newInputStream(path)) {
      return BatchScript.of(operands.get(0), in.readNBytes(BatchScript.MOST_BYTES + 1));
    }
  }

  private void addEnvironment(List<String> submit, SlurmRequest request) throws InputException {
    if (!request.exportsAll()) {
      submit.add("--env-clear");
      LOGIN_VARIABLES.forEach(name -> submit.add("--env=" + name));
    }
    for (String export : request.exports()) {
      if (!export.matches("(?i)all|none")) {
        submit.add("--env=" + export);
      }
    }
  }

  private void addScheduling(List<String> submit, String name) throws IOException, InputException {
    if (options.has("hold")) {
      submit.add("--hold");
    }
    if (options.has("no-requeue")) {
      submit.add("--no-rerun");
    }
    if (options.has("nice")) {
      long nice =
          options.text("nice").equals(Optional.of("")) ? 100 : options.count("nice").orElseThrow();
      submit.add("--priority=" + -nice);
    }
    options
        .text("begin")
        .map(
            when ->
                when.replaceFirst("(?i)^now\\+", "+")
                    .replace("midnight", "0:00")
                    .replace("noon", "12:00"))
        .ifPresent(when -> submit.add("--begin=" + when));
    for (String dependency : options.list("dependency")) {
      List<String> parts = List.of(dependency.split(":", -1));
      List<SlurmJob> jobs;
      if (dependency.equals("singleton")) {
        jobs =
            SlurmJobs.queued().stream()
                .filter(job -> job.isOwn() && job.name().equals(name))
                .toList();
      } else if (dependency.matches("((afterok|afterany):)?[\\d_:]+")) {
        jobs = SlurmJobs.require(parts.stream().filter(part -> !part.startsWith("after")).toList());
      } else {
        throw options.wrong(
            "dependency", "allot has afterok:JOB, afterany:JOB and singleton, with commas between");
      }
      String option = parts.get(0).equals("afterok") ? "--after=" : "--after-any=";
      SlurmJobs.numbers(jobs).forEach(range -> submit.add(option + range));
    }
  }

  private Optional<ArraySpec> addArray(List<String> submit, List<String> plan)
      throws InputException {
    if (!options.has("array")) {
      return Optional.empty();
    }
    String text = options.text("array").orElseThrow();
    ArraySpec array = ArraySpec.parse(text);
    submit.add("--array=" + array.forAllot());
    submit.add("--append=+" + ArraySpec.ATTRIBUTE + " = \"" + text + "\"");
    submit.add("--append=+" + ArraySpec.SIZE + " = " + array.indices().size());
    plan.add(Shell.export("SLURM_ARRAY_TASK_COUNT", array.indices().size()));
    plan.add(Shell.export("SLURM_ARRAY_TASK_MIN", array.first()));
    plan.add(Shell.export("SLURM_ARRAY_TASK_MAX", array.last()));
    plan.add(Shell.export("SLURM_ARRAY_TASK_STEP", array.step()));
    if (!array.isEven()) {
      String indices =
          array.indices().stream().map(String::valueOf).collect(Collectors.joining(" "));
      plan.add(Shell.export("ALLOT_SLURM_INDICES", indices));
    }
    return Optional.of(array);
  }

  /**
   * The launcher opens the files only where allot cannot, since {@code allot logs} then misses
   * them.
   */
  private void addStreamsAndLauncher(
      List<String> submit, SlurmRequest request, Optional<ArraySpec> array) throws InputException {
    String named = request.file("output", false);
    String output =
        !named.isEmpty() ? named : array.isPresent() ? "slurm-%A_%a.out" : "slurm-%j.out";
    String error = request.file("error", false);
    String mode = options.text("open-mode").orElse("truncate");
    if (!mode.matches("append|truncate")) {
      throw options.wrong("open-mode", "write append or truncate");
    }
    boolean uneven = array.isPresent() && !array.get().isEven();
    boolean byLauncher = false;
    for (String file : error.isEmpty() ? List.of(output) : List.of(output, error)) {
      byLauncher |= uneven && file.matches("(?s).*%\\d?a.*");
      byLauncher |= mode.equals("append") && !file.matches("(?s).*%\\d?[jA].*");
    }
    if (options.has("input")) {
      if (uneven && request.file("input", false).matches("(?s).*%\\d?a.*")) {
        throw options.wrong("input", "with unevenly spaced indices, read the file in the script");
      }
      submit.add("--input=" + request.file("input", false));
    }
    if (byLauncher) {
      submit.addAll(
          List.of("--output=/dev/null", "--", Shims.launcher(), "batch", output, error, mode));
    } else {
      submit.addAll(List.of("--output=" + output, "--error=" + (error.isEmpty() ? output : error)));
      submit.addAll(List.of("--", Shims.launcher(), "batch", "", "", mode));
    }
  }
}
