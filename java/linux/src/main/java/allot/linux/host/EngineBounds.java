package allot.linux.host;

import static allot.core.machine.Host.GPUS;
import static allot.core.resource.Amounts.CPUS;
import static allot.core.resource.Amounts.DISK;
import static allot.core.resource.Amounts.MEMORY;

import allot.core.Text;
import allot.core.knob.Variable;
import allot.linux.sys.KernelText;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What an enclosing batch system or pilot says that it granted, in variables and in files. */
record EngineBounds(Map<String, String> environment, Findings findings) {
  private static final String MACHINE_AD = Variable.MACHINE_AD.key();
  private static final String JOB_FEATURES = Variable.JOBFEATURES.key();
  private static final String VISIBLE_GPUS = Variable.CUDA_VISIBLE_DEVICES.key();

  /** What a stated number counts, and how many bytes that is. */
  private enum Unit {
    CORES("CPUs", 1),
    CARDS("GPUs", 1),
    BYTES("bytes", 1),
    KIB("KiB", 1 << 10),
    MIB("MiB", 1 << 20);

    private final String plural;
    private final long size;

    Unit(String plural, long size) {
      this.plural = plural;
      this.size = size;
    }
  }

  /** Adds every bound to the findings, and returns the GPUs that were granted by name. */
  static Optional<List<String>> read(Map<String, String> environment, Findings findings) {
    EngineBounds engines = new EngineBounds(environment, findings);
    engines.variable(CPUS, Variable.CORES.key(), Unit.CORES);
    engines.variable(MEMORY, Variable.MEMORY.key(), Unit.MIB);
    engines.variable(DISK, Variable.DISK.key(), Unit.MIB);
    engines.variable(GPUS, Variable.GPUS.key(), Unit.CARDS);
    engines.slurm();
    Optional<List<String>> assigned = engines.machineAd();
    engines.jobFeatures();
    return engines.visibleGpus().or(() -> assigned);
  }

  private void slurm() {
    OptionalLong cpus = variable(CPUS, Variable.SLURM_CPUS_ON_NODE.key(), Unit.CORES);
    // A batch script that will start several tasks has the CPUs of them all.
    boolean oneTask =
        environment.containsKey(Variable.SLURM_STEP_ID.key())
            || environment.getOrDefault(Variable.SLURM_NTASKS.key(), "1").equals("1");
    OptionalLong ofTask =
        oneTask
            ? variable(CPUS, Variable.SLURM_CPUS_PER_TASK.key(), Unit.CORES)
            : OptionalLong.empty();
    long count = Math.min(cpus.orElse(Long.MAX_VALUE), ofTask.orElse(Long.MAX_VALUE));
    variable(MEMORY, Variable.SLURM_MEM_PER_NODE.key(), Unit.MIB);
    String perCpu = Variable.SLURM_MEM_PER_CPU.key();
    long each = findings.positive(environment.get(perCpu), perCpu, Unit.MIB.plural).orElse(0);
    if (each > 0 && count != Long.MAX_VALUE) {
      findings.add(MEMORY, times(each, count), perCpu + " times " + count);
    }
    variable(GPUS, Variable.SLURM_GPUS_ON_NODE.key(), Unit.CARDS);
  }

  /** Only lines with constants matter, so one that we could not parse must not spoil the rest. */
  private Optional<List<String>> machineAd() {
    Optional<Path> file = path(MACHINE_AD);
    Optional<String> text = file.flatMap(KernelText::tryRead);
    if (file.isPresent() && text.isEmpty()) {
      findings.skip(MACHINE_AD, "cannot read " + Text.quoted(file.get().toString()));
    }
    Map<String, String> ad = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String line : text.orElse("").lines().toList()) {
      int equals = line.indexOf('=');
      if (equals > 0) {
        ad.put(line.substring(0, equals).strip(), line.substring(equals + 1).strip());
      }
    }
    add(CPUS, ad.get(CPUS), CPUS + " in " + MACHINE_AD, Unit.CORES);
    add(MEMORY, ad.get(MEMORY), MEMORY + " in " + MACHINE_AD, Unit.MIB);
    add(DISK, ad.get(DISK), DISK + " in " + MACHINE_AD, Unit.KIB);
    // A share of a card counts as the card.
    add(
        GPUS,
        ad.getOrDefault(GPUS, "").matches("0\\.\\d*[1-9]") ? "1" : ad.get(GPUS),
        GPUS + " in " + MACHINE_AD,
        Unit.CARDS);
    return Optional.ofNullable(ad.get("AssignedGPUs"))
        .filter(ids -> ids.length() > 2 && ids.startsWith("\"") && ids.endsWith("\""))
        .map(ids -> List.of(ids.substring(1, ids.length() - 1).strip().split("[, ]+", -1)));
  }

  private void jobFeatures() {
    Optional<Path> directory = path(JOB_FEATURES);
    if (directory.isEmpty()) {
      return;
    }
    if (!Files.isDirectory(directory.get())) {
      String value = Text.quoted(environment.getOrDefault(JOB_FEATURES, ""));
      findings.skip(JOB_FEATURES, value + " is not a directory, and allot fetches no URL");
      return;
    }
    feature(CPUS, directory.get(), "allocated_cpu", Unit.CORES);
    feature(MEMORY, directory.get(), "max_rss_bytes", Unit.BYTES);
    feature(DISK, directory.get(), "scratch_limit_bytes", Unit.BYTES);
  }

  /** As CUDA reads it: an empty list hides every GPU, and a bad entry ends the list. */
  private Optional<List<String>> visibleGpus() {
    String list = environment.get(VISIBLE_GPUS);
    if (list == null) {
      return Optional.empty();
    }
    List<String> ids = new ArrayList<>();
    for (String entry : list.split(",", -1)) {
      String id = entry.strip();
      if (Findings.wholeNumber(id).isEmpty() && !id.startsWith("GPU-") && !id.startsWith("MIG-")) {
        break;
      }
      if (!ids.contains(id)) {
        ids.add(id);
      }
    }
    findings.add(GPUS, ids.size(), VISIBLE_GPUS);
    return Optional.of(ids);
  }

  private Optional<Path> path(String variable) {
    String value = environment.getOrDefault(variable, "");
    try {
      return value.isEmpty() ? Optional.empty() : Optional.of(Path.of(value));
    } catch (InvalidPathException e) {
      findings.skip(variable, Text.quoted(value) + " is no path in this locale");
      return Optional.empty();
    }
  }

  private void feature(String resource, Path directory, String key, Unit unit) {
    String text = KernelText.tryRead(directory.resolve(key)).orElse(null);
    add(resource, text, "$" + JOB_FEATURES + "/" + key, unit);
  }

  private OptionalLong variable(String resource, String name, Unit unit) {
    return add(resource, environment.get(name), name, unit);
  }

  private OptionalLong add(String resource, @Nullable String text, String source, Unit unit) {
    long allotsUnit =
        switch (resource) {
          case MEMORY -> Unit.MIB.size;
          case DISK -> Unit.KIB.size;
          default -> 1;
        };
    // Zero of anything else means no limit. A job with no GPU may still be shown a list of some.
    if (unit == Unit.CARDS && text != null && text.strip().equals("0")) {
      findings.add(resource, 0, source);
    }
    OptionalLong stated = findings.positive(text, source, unit.plural);
    if (stated.isPresent()) {
      findings.add(
          resource, Math.max(1, times(stated.getAsLong(), unit.size) / allotsUnit), source);
    }
    return stated;
  }

  private static long times(long a, long b) {
    return a > Long.MAX_VALUE / b ? Long.MAX_VALUE : a * b;
  }
}
