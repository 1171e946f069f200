package allot.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.core.job.ExitStatus;
import allot.linux.process.Invocation;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Every command but {@code run} and {@code exec}, which the wrapper handles without a JVM. */
public final class Main {
  private static final int FILE_TYPE = 0xF000;
  private static final int PIPE = 0x1000;
  private static final int SOCKET = 0xC000;

  private Main() {}

  /** In the order of {@code allot --help}. */
  static List<Subcommand> commands() {
    List<Subcommand> all = new ArrayList<>();
    all.add(new Subcommand("status", StatusCommand.class, "show the slots and what is free"));
    all.add(new Subcommand("queue", QueueCommand.class, "show the jobs, and why each one waits"));
    all.add(new Subcommand("top", TopCommand.class, "watch who holds what, and who waits"));
    all.add(new Subcommand("history", HistoryCommand.class, "show how finished jobs went"));
    all.add(new Subcommand("submit", SubmitCommand.class, "start a submit file's jobs"));
    all.add(new Subcommand("explain", ExplainCommand.class, "say whether a request would run"));
    all.add(new Subcommand("cancel", CancelCommand.class, "end jobs, running or waiting"));
    all.add(new Subcommand("quota", QuotaCommand.class, "show the quotas, and users' fair share"));
    all.add(new Subcommand("drain", DrainCommand.class, "let the machine, or some CPUs, empty"));
    all.add(new Subcommand("reserve", ReserveCommand.class, "keep resources for a user or group"));
    all.add(new Subcommand("doctor", DoctorCommand.class, "say what can be enforced, and why"));
    all.add(new Subcommand("set", SetCommand.class, "change a setting of the running agent"));
    all.add(new Subcommand("unset", UnsetCommand.class, "undo a set"));
    all.add(new Subcommand("reload", ReloadCommand.class, "apply the configuration files again"));
    all.add(new Subcommand("unfence", UnfenceCommand.class, "take DEVICE_FENCE down"));
    all.add(new Subcommand("pick", PickCommand.class, "print the pool's best machine for a job"));
    all.add(new Subcommand("forget", ForgetCommand.class, "take a silent machine out of the pool"));
    all.add(new Subcommand("eval", EvalCommand.class, "evaluate ClassAd expressions"));
    all.add(new Subcommand("config", ConfigCommand.class, "show or check the configuration"));
    all.add(new Subcommand("startd-cron", StartdCronCommand.class, "print the state for HTCondor"));
    all.add(new Subcommand("agent", AgentCommand.class, "run the agent"));
    return all;
  }

  public static void main(String[] arguments) throws IOException {
    // picocli would load these packages to convert types that no option has.
    System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*");
    StandardOutput output = new StandardOutput(new FileOutputStream(FileDescriptor.out));
    System.setOut(new PrintStream(output, true, UTF_8));
    System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8));
    int status =
        run(
            new PrintWriter(System.out, true, UTF_8),
            new PrintWriter(System.err, true, UTF_8),
            Invocation.arguments(arguments).toArray(new String[0]));
    Optional<IOException> failure = output.failure();
    if (failure.isPresent() && !outputIsAPipe()) {
      System.err.println("allot: cannot write the output: " + failure.get().getMessage());
      status = ExitStatus.REFUSED;
    }
    System.exit(status);
  }

  /** Runs one command line, and returns its exit status. */
  public static int run(PrintWriter out, PrintWriter err, String... arguments) {
    try {
      return new Dispatcher(commands(), out, err).run(List.of(arguments));
    } finally {
      out.flush();
      err.flush();
    }
  }

  /** A reader that has seen enough, as {@code head} has, is no failure. */
  private static boolean outputIsAPipe() {
    try {
      int type = (int) Files.getAttribute(Path.of("/proc/self/fd/1"), "unix:mode") & FILE_TYPE;
      return type == PIPE || type == SOCKET;
    } catch (IOException e) {
      return false;
    }
  }
}
