package allot.cli.slurm;

import allot.cli.client.AgentClient;
import allot.cli.client.Query;
import allot.core.InputException;
import allot.core.Place;
import allot.core.submit.Sizes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns the options that sbatch and srun share into a REQUEST and an environment. */
record SlurmRequest(SlurmOptions options, Consumer<String> warnings) {
  static final String OPTIONS =
      """
      job-name,J= output,o= error,e= input,i= open-mode= chdir,D= export= account,A= time,t= signal=
      nodes,N= ntasks,n= ntasks-per-node= tasks-per-node= cpus-per-task,c= cpus-per-gpu= exclusive
      mem= mem-per-cpu= mem-per-gpu= tmp= gres= gpus,G= gpus-per-node= gpus-per-task= quiet,Q
      """;

  static final String MEANINGLESS =
      """
      partition,p= qos,q= clusters,M= comment= wckey= constraint,C= prefer= nodelist,w= exclude,x=
      reservation= licenses,L= mail-type= mail-user= distribution,m= hint= gpu-bind= mem-bind=
      gres-flags= threads-per-core= ntasks-per-core= ntasks-per-socket= sockets-per-node=
      cores-per-socket= switches= time-min= oversubscribe,s overcommit,O no-kill,k verbose,v
      """;

  private static final Pattern TIME =
      Pattern.compile("(?:(\\d{1,5})-)?(\\d{1,8})(?::(\\d{1,8}))?(?::(\\d{1,8}))?");
  private static final Pattern SIGNAL = Pattern.compile("(?:[RB]{1,2}:)?(\\w+)(?:@(\\d{1,8}))?");

  Optional<Long> tasks() throws InputException {
    if (!options.text("nodes").orElse("1").matches("1(-\\d+)?")) {
      throw options.wrong("nodes", "allot runs a job on one machine; ask for 1");
    }
    for (String name : List.of("ntasks", "ntasks-per-node", "tasks-per-node")) {
      if (options.has(name)) {
        if (options.count(name).equals(Optional.of(0L))) {
          throw options.wrong(name, "ask for 1 or more");
        }
        return options.count(name);
      }
    }
    return Optional.empty();
  }

  List<String> arguments() throws InputException, IOException {
    long tasks = tasks().orElse(1L);
    List<String> words = new ArrayList<>();
    long gpus = devices(tasks, words);
    long cpus =
        Math.max(
            tasks * options.count("cpus-per-task").orElse(1L),
            gpus * options.count("cpus-per-gpu").orElse(0L));
    words.add(
        options.has("exclusive")
            ? "--append=request_cpus = TARGET.TotalSlotCpus"
            : "--cpus=" + cpus);
    if (gpus > 0) {
      words.add("--gpus=" + gpus);
    }
    memoryMib(cpus, gpus)
        .map(
            mib ->
                mib == 0
                    ? "--append=request_memory = TARGET.TotalSlotMemory"
                    : "--memory=" + mib + "M")
        .ifPresent(words::add);
    mib("tmp").ifPresent(mib -> words.add("--disk=" + mib + "M"));
    long seconds = seconds();
    if (seconds > 0) {
      words.add("--time=" + seconds + "s");
    }
    signal(seconds).ifPresent(words::add);
    group().ifPresent(words::add);
    return words;
  }

  Optional<Long> memoryMib(long cpus, long gpus) throws InputException {
    Optional<Long> perCpu = mib("mem-per-cpu").map(mib -> mib * cpus);
    Optional<Long> perGpu = mib("mem-per-gpu").filter(mib -> gpus > 0).map(mib -> mib * gpus);
    return mib("mem").or(() -> perCpu).or(() -> perGpu);
  }

  private Optional<Long> mib(String name) throws InputException {
    Optional<String> size = options.text(name);
    return size.isEmpty()
        ? Optional.empty()
        : Optional.of(Sizes.parseMib(size.get(), Place.of("--" + name)));
  }

  /** Adds the other generic resources, and returns the GPUs. */
  private long devices(long tasks, List<String> words) throws InputException {
    long gpus = 0;
    for (String resource : options.list("gres")) {
      String[] parts = resource.replaceFirst("^gres[:/]", "").split(":", 2);
      long count = amount("gres", parts.length > 1 ? parts[1] : "");
      if (parts[0].equals("gpu")) {
        gpus += count;
      } else if (!parts[0].equalsIgnoreCase("none")) {
        words.add("--resource=" + parts[0] + "=" + count);
      }
    }
    for (String name : List.of("gpus", "gpus-per-node", "gpus-per-task")) {
      if (options.has(name)) {
        long count = amount(name, options.text(name).orElseThrow());
        gpus = Math.max(gpus, name.endsWith("task") ? tasks * count : count);
      }
    }
    return gpus;
  }

  /** From {@code [TYPE:]COUNT}, or a type alone. */
  private long amount(String name, String text) throws InputException {
    String count = text.substring(text.lastIndexOf(':') + 1);
    boolean counted = count.matches("\\d{1,9}");
    if (!counted && text.contains(":")) {
      throw options.wrong(name, "end it with a whole number, as in --gres=gpu:2");
    }
    if (text.length() > (counted ? count.length() : 0)) {
      warnings.accept("the type in --" + name + " has no meaning under allot, and is ignored");
    }
    return counted ? Long.parseLong(count) : 1;
  }

  /** Zero for no limit. Slurm's first number is minutes, unless there are days or three numbers. */
  private long seconds() throws InputException {
    String text = options.text("time").orElse("0");
    Matcher time = TIME.matcher(text);
    if (text.matches("(?i)unlimited|infinite|-1")) {
      return 0;
    } else if (!time.matches()) {
      throw options.wrong("time", "write MINUTES, HOURS:MINUTES:SECONDS or DAYS-HOURS");
    }
    long seconds = time.group(1) == null ? 0 : 86_400 * Long.parseLong(time.group(1));
    long unit = time.group(1) == null && time.group(4) == null ? 60 : 3600;
    for (int group = 2; group <= 4 && time.group(group) != null; group++, unit /= 60) {
      seconds += unit * Long.parseLong(time.group(group));
    }
    return seconds;
  }

  private Optional<String> signal(long limit) throws InputException {
    if (!options.has("signal")) {
      return Optional.empty();
    }
    Matcher signal = SIGNAL.matcher(options.text("signal").orElseThrow());
    if (!signal.matches()) {
      throw options.wrong("signal", "write it as in USR1@60");
    }
    long lead = signal.group(2) == null ? 60 : Math.max(1, Long.parseLong(signal.group(2)));
    if (lead >= limit) {
      warnings.accept("--signal is ignored without a --time that is longer than its own");
      return Optional.empty();
    }
    return Optional.of("--signal=" + signal.group(1) + "@" + lead + "s");
  }

  private Optional<String> group() throws IOException {
    String account = options.text("account").orElse("");
    if (account.isEmpty()) {
      return Optional.empty();
    }
    if (AgentClient.find().askOrStart(Query.QUOTAS).stream()
        .anyMatch(
            ad -> ad.text("Kind").equals("group") && ad.text("Name").equalsIgnoreCase(account))) {
      return Optional.of("--group=" + account);
    }
    warnings.accept("--account is no group of `allot quota`, and is ignored");
    return Optional.empty();
  }

  /** The items of {@code --export}: ALL, NONE, NAME or NAME=VALUE. */
  List<String> exports() throws InputException {
    List<String> exports = List.of(options.text("export").orElse("ALL").split(",", -1));
    if (!exports.stream().allMatch(export -> export.matches("(?s)[A-Za-z_]\\w*(=.*)?"))) {
      throw options.wrong("export", "write ALL, NONE, NAME or NAME=VALUE, with commas between");
    }
    return exports;
  }

  boolean exportsAll() throws InputException {
    return exports().stream().anyMatch("ALL"::equalsIgnoreCase);
  }

  /** Shell commands that give the job its variables and its directory. */
  List<String> preparation() throws InputException {
    List<String> lines = new ArrayList<>();
    options
        .count("cpus-per-task")
        .ifPresent(n -> lines.add(Shell.export("SLURM_CPUS_PER_TASK", n)));
    mib("mem-per-cpu").ifPresent(mib -> lines.add(Shell.export("SLURM_MEM_PER_CPU", mib)));
    options
        .text("chdir")
        .ifPresent(
            to -> lines.add("CDPATH= " + Shell.line(List.of("cd", "--", to)) + " || exit 1"));
    return lines;
  }

  /**
   * A file's name with only the patterns that allot and the launcher know; empty if none is given.
   */
  String file(String name, boolean ofStep) {
    String text = options.text(name).orElse("");
    if (text.equalsIgnoreCase("none")) {
      return "/dev/null";
    }
    if (text.contains("\\")) {
      return text.replace("\\", "").replace("%", "%%");
    }
    return Pattern.compile("%(\\d?)([%Jnst])")
        .matcher(text)
        .replaceAll(
            pattern -> {
              String zero = "0".repeat(Math.max(1, Integer.parseInt("0" + pattern.group(1))));
              return switch (pattern.group(2)) {
                case "J" -> "%$1j" + (ofStep ? ".0" : "");
                case "n" -> zero;
                case "s" -> ofStep ? zero : "batch";
                case "t" -> ofStep ? "$0" : zero;
                default -> "$0";
              };
            });
  }
}
