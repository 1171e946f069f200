package allot.cli;

import allot.agent.protocol.Message;
import allot.cli.client.AgentClient;
import allot.core.InputException;
import allot.core.Place;
import allot.core.knob.Variable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    customSynopsis = {"allot explain JOB", "       allot explain [OPTION]... [[--] COMMAND...]"},
    description = {
      "Says whether a job or a request would run, and if not, which clause or resource stops it.",
      "The options are those of `allot run`. Nothing is booked, and a COMMAND is not run."
    },
    modelTransformer = ExplainCommand.RequestOptions.class)
final class ExplainCommand extends BaseCommand {
  /** The wrapper's limit too. */
  static final int MAX_FILE_BYTES = 1 << 20;

  private static final String WHOLE_CORES = "--whole-cores";
  private static final List<String> FLAGS = List.of(WHOLE_CORES, "--gpu-numbers", "--preemptible");

  @Option(
      names = {"-f", "--file"},
      paramLabel = "FILE",
      description = "Take the request from a submit file's first job.")
  private @Nullable String file;

  @Parameters(hidden = true)
  private List<String> words = new ArrayList<>();

  /** The options that go to the agent as they were typed, as the wrapper sends them. */
  static final class RequestOptions implements IModelTransformer {
    @Override
    public CommandSpec transform(CommandSpec command) {
      addChangeable(command, "The time limit: 90, 90s, 15m, 2h, 1d or 1:30:00.");
      add(command, "TEXT", "A name to show in the queue.", "--name");
      // These change nothing here, but let `explain` take the place of `run` in a command line.
      command.addOption(
          OptionSpec.builder("-q", "--quiet", "--no-wait", "--usage")
              .type(boolean[].class)
              .arity("0")
              .hidden(true)
              .build());
      command.addOption(OptionSpec.builder("--wait").type(String.class).hidden(true).build());
      command.parser().stopAtPositional(true).abbreviatedOptionsAllowed(true);
      return command;
    }

    /** All but {@code --name}, by which {@code update} and {@code retry} choose jobs. */
    static void addChangeable(CommandSpec command, String timeHelp) {
      addResources(command);
      command.addOption(
          OptionSpec.builder(WHOLE_CORES)
              .description("Make -c count whole cores, not hardware threads.")
              .build());
      add(command, "SIZE", "A share of one GPU, with this much of its memory.", "--gpu-memory");
      command.addOption(
          OptionSpec.builder("--gpu-numbers")
              .description("Put numbers in CUDA_VISIBLE_DEVICES, not UUIDs.")
              .build());
      add(command, "TIME", timeHelp, "-t", "--time");
      add(
          command,
          "NAME@TIME",
          "Send a signal that long before the time limit, as in USR1@5m.",
          "--signal");
      command.addOption(
          OptionSpec.builder("--preemptible")
              .description("Use what is kept for others, and be stopped when they need it.")
              .build());
      add(command, "NAME", "The accounting group.", "-G", "--group");
      add(command, "EXPR", "A ClassAd expression that the slot must satisfy.", "--requirements");
      add(
          command,
          "LINE",
          "Add any line of an HTCondor submit file to the request.",
          "-a",
          "--append");
    }

    static CommandSpec addResources(CommandSpec command) {
      add(command, "N", "The number of CPUs.", "-c", "--cpus");
      add(
          command,
          "SIZE",
          "Memory, as in 512M or 1.5G; with MIN..MAX or auto, it follows use.",
          "-m",
          "--memory");
      add(command, "SIZE", "Scratch space, which becomes the job's TMPDIR.", "-d", "--disk");
      add(command, "N", "The number of GPUs, or a share of one such as 0.25.", "-g", "--gpus");
      add(command, "NAME=N", "An amount of any other resource of the machine.", "-r", "--resource");
      return command;
    }

    static void add(CommandSpec command, String label, String help, String... names) {
      command.addOption(
          OptionSpec.builder(names)
              .type(String[].class)
              .paramLabel(label)
              .description(help)
              .build());
    }
  }

  @Override
  int call() throws IOException, InputException {
    Message question = Message.fromClient("explain");
    List<String> options = requestOptions(spec);
    if (!words.isEmpty() && words.get(0).matches("[0-9.]+")) {
      if (words.size() > 1 || !options.isEmpty() || file != null) {
        throw new InputException("explain takes one job's number or a request, and not both");
      }
      return tell(question.add("job", JobNumber.parse(words.get(0))));
    }
    if (!words.isEmpty() && words.get(0).matches("[0-9]+-[0-9]+")) {
      throw notOneJob(words.get(0));
    }
    if (words.isEmpty()
        && file == null
        && options.size() == 1
        && options.get(0).startsWith("name=")) {
      throw notOneJob("--name NAME");
    }
    return show(AgentClient.find().askOrStart(withRequest(question, file, options)));
  }

  private static InputException notOneJob(String selection) {
    return new InputException(
        "explain takes one job's number; `allot queue " + selection + "` shows why each job waits");
  }

  /** Adds every source of a request, as the wrapper does. */
  static Message withRequest(Message question, @Nullable String file, List<String> options)
      throws IOException, InputException {
    if (file != null) {
      question.add("file", read(file)).add("file_name", file);
    }
    addVariable(question, "specs", Variable.CONDOR_SUBMIT_SPECS.key());
    addVariable(question, "requirements", Variable.CONDOR_REQUIREMENTS.key());
    return question.addAll("option", options);
  }

  /** NAME=VALUE for each, in the order typed, since a later one wins. */
  static List<String> requestOptions(CommandSpec spec) {
    Map<String, Iterator<String>> values = new HashMap<>();
    List<String> options = new ArrayList<>();
    for (OptionSpec option : spec.commandLine().getParseResult().matchedOptions()) {
      if (option.type() == String[].class) {
        String name = option.longestName().substring("--".length());
        Iterator<String> typed =
            values.computeIfAbsent(name, first -> option.originalStringValues().iterator());
        options.add(name + "=" + typed.next());
      } else if (FLAGS.contains(option.longestName())) {
        options.add(option.longestName().substring("--".length()) + "=yes");
      }
    }
    return options;
  }

  private static void addVariable(Message question, String field, String variable) {
    String value = System.getenv(variable);
    if (value != null && !value.isEmpty()) {
      question.add(field, value);
    }
  }

  private static byte[] read(String name) throws IOException, InputException {
    byte[] bytes = readFile(name, MAX_FILE_BYTES, "this is a directory, not a submit file");
    if (bytes.length > MAX_FILE_BYTES) {
      throw new InputException(Place.of(name), "a submit file can have at most 1 MiB");
    }
    return bytes;
  }
}
