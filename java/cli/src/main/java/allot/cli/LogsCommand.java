package allot.cli;

import allot.agent.protocol.Message;
import allot.cli.client.AgentClient;
import allot.cli.client.PatientClient;
import allot.core.InputException;
import allot.core.Text;
import allot.linux.files.FileNames;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = {
      "Prints what a submitted job has written.",
      "If it has a file of its own for errors, that goes to standard error."
    })
final class LogsCommand extends BaseCommand {
  private static final long PAUSE_MILLIS = 200;

  @Option(
      names = {"-f", "--follow"},
      description = "Go on printing until the job has ended.")
  private boolean follow;

  @Parameters(paramLabel = "JOB", description = "A number from `allot submit`.")
  private String job = "";

  /** How much of each file has been printed. */
  private final Map<Path, Long> printed = new HashMap<>();

  @Override
  int call() throws IOException, InputException, InterruptedException {
    if (job.matches("[0-9]+-[0-9]+")) {
      throw new InputException(
          "each job has its own log; give one number, such as " + job.split("-", -1)[0]);
    }
    long number = JobNumber.parse(job);
    PatientClient agent = new PatientClient(AgentClient.find(), this::say);
    for (boolean first = true; ; first = false) {
      // Asked before the files are read, so that nothing written before the end is missed.
      Message log = agent.ask(Message.fromClient("logs").add("job", number));
      boolean ended = log.isYes("ended");
      Path output = fileOf(log, "output");
      Path error = fileOf(log, "error");
      if (log.text("starts").orElse("0").equals("0")) {
        if (first) {
          say("job " + number + (ended ? " never started" : " has not started yet"));
        }
      } else {
        boolean any = copy(output, FileDescriptor.out);
        any |= !error.equals(output) && copy(error, FileDescriptor.err);
        if (!any && (ended || !follow)) {
          throw new InputException(
              "job %s has no log at %s; `allot explain %s` says how it went"
                  .formatted(number, Text.printable(FileNames.name(output)), number));
        }
      }
      if (ended || !follow) {
        return 0;
      }
      Thread.sleep(PAUSE_MILLIS);
    }
  }

  private static Path fileOf(Message log, String stream) {
    Path directory = FileNames.path(log.bytes("directory").map(FileNames::decode).orElse("/"));
    return directory.resolve(
        FileNames.path(log.bytes(stream).map(FileNames::decode).orElse("/dev/null")));
  }

  /** Prints what is new, and returns whether there is such a file. */
  private boolean copy(Path file, FileDescriptor stream) throws IOException {
    if (!Files.isRegularFile(file)) {
      return false;
    }
    try (InputStream log = Files.newInputStream(file)) {
      long from = printed.getOrDefault(file, 0L);
      from = log.skip(from > Files.size(file) ? 0 : from);
      printed.put(file, from + log.transferTo(new FileOutputStream(stream)));
    }
    return true;
  }
}
