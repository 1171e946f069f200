package allot.cli;

import allot.agent.protocol.Message;
import allot.agent.protocol.Starter;
import allot.cli.client.AgentClient;
import allot.cli.submit.CallerEnvironment;
import allot.cli.submit.JobLauncher;
import allot.cli.submit.Preflight;
import allot.cli.submit.QueueMessage;
import allot.cli.submit.TargetMachine;
import allot.core.InputException;
import allot.core.Text;
import allot.core.job.ExitStatus;
import allot.core.job.JobSelector;
import allot.core.submit.SourceFile;
import allot.core.submit.Submission;
import allot.core.submit.Submission.Job;
import allot.core.submit.SubmitEnvironment.Submitter;
import allot.core.submit.SubmitLimits;
import allot.linux.files.FileNames;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    customSynopsis = {
      "allot submit [OPTION]... -- COMMAND...",
      "       allot submit [OPTION]... FILE [NAME=VALUE]..."
    },
    description = {
      "Queues a command, or the jobs of an HTCondor submit file, and prints their numbers. They are"
          + " on disk by then, and run with your directory, environment, umask and limits."
          + " With a COMMAND, -q leaves out the notices.",
      "A FILE of - is standard input, and each NAME=VALUE is read as a line before the file's"
          + " first. Every job in it is checked before any is queued."
    },
    modelTransformer = SubmitFlags.Transformer.class)
final class SubmitCommand extends BaseCommand {
  /** A thousand jobs that wait would otherwise each say so. */
  private static final int MOST_NOTICES = 5;

  @Option(
      names = {"--dry-run", "-dry-run"},
      description = "Check a file's jobs and print the command for each, but queue none.")
  private boolean dryRun;

  @Parameters(hidden = true)
  private List<String> words = List.of();

  @Override
  int call() throws IOException, InputException {
    List<String> how = SubmitFlags.typed(spec);
    List<String> options = ExplainCommand.requestOptions(spec);
    String name = fileName();
    SourceFile file = read(name);
    List<String> definitions = new ArrayList<>(words);
    definitions.remove(name);

    TargetMachine machine = new TargetMachine(AgentClient.find());
    List<String> resources = machine.customResources();
    CallerEnvironment environment = CallerEnvironment.here();
    Submitter caller = environment.caller();
    Path base = FileNames.path(caller.directory());
    long cluster = caller.time().toInstant().toEpochMilli();
    Submission submission;
    try {
      submission = Submission.read(file, definitions, cluster, resources, environment);
    } catch (InputException e) {
      throw isProgram(file) ? new InputException(e.getMessage() + "\n" + asCommand(name)) : e;
    }
    submission.warnings().forEach(this::say);
    List<Job> jobs = submission.jobs();
    Preflight.check(jobs.stream().map(Job::launch).toList(), base, name).forEach(this::say);
    JobLauncher launcher = new JobLauncher(base, caller.environment(), options);
    launcher.requireExecutable(jobs);
    machine.requireRunnable(jobs, options);

    if (dryRun) {
      jobs.forEach(job -> out().println(shellLine(launcher, job)));
      return 0;
    }
    if (jobs.isEmpty()) {
      say(summary(0, 0));
      return 0;
    }
    Message answer =
        Starter.submit(
            QueueMessage.of(jobs, launcher).addAll("how", how).addAll("option", options));
    answer.all("message").forEach(message -> Complaints.print(err(), message));
    if (answer.kind().equals("unqueued")) {
      return start(jobs, launcher);
    } else if (!answer.kind().equals("ok")) {
      return AgentClient.exitStatus(answer, ExitStatus.REFUSED);
    }
    JobSelector.Range numbers = JobSelector.Range.parse(answer.text("line").orElse(""));
    print(
        LongStream.rangeClosed(numbers.first(), numbers.last()).mapToObj(Long::toString).toList());
    say(summary(jobs.size(), jobs.size()));
    return 0;
  }

  /** A file's name may hold an = too. */
  private String fileName() throws InputException {
    for (String word : words) {
      if (word.matches("-.+") && !Files.exists(FileNames.path(word))) {
        throw new InputException(
            Text.quoted(word)
                + " is not an option for a submit file, and a command goes after --; see `allot submit --help`");
      }
    }
    List<String> names = words.stream().filter(word -> word.indexOf('=') < 0).toList();
    if (names.isEmpty()) {
      names = words.stream().filter(word -> Files.exists(FileNames.path(word))).toList();
    }
    if (names.size() != 1) {
      throw new InputException(
          "name one submit file, or put -- before a command; see `allot submit --help`");
    }
    return names.get(0);
  }

  private static SourceFile read(String name) throws IOException, InputException {
    if (name.equals("-")) {
      return CallerEnvironment.read("standard input", System.in);
    }
    String ifDirectory = "this is a directory; name a submit file";
    try {
      return new SourceFile(name, readFile(name, SubmitLimits.MAX_SOURCE_BYTES, ifDirectory));
    } catch (NoSuchFileException e) {
      throw new InputException(Complaints.describe(e) + "\n" + asCommand(name));
    }
  }

  private static boolean isProgram(SourceFile file) {
    return Files.isExecutable(FileNames.path(file.name()))
        || new String(file.bytes(), StandardCharsets.ISO_8859_1).startsWith("#!");
  }

  private static String asCommand(String name) {
    return "that is read as a submit file; to run it as a program, write `allot submit -- %s`"
        .formatted(shellWord(name));
  }

  /** For a caller that the agent may start nothing for. */
  private int start(List<Job> jobs, JobLauncher launcher) throws IOException {
    Set<String> notices = new HashSet<>();
    int started = 0;
    try {
      for (Job job : jobs) {
        Starter.Outcome outcome = launcher.start(job);
        if (!outcome.accepted()) {
          outcome.messages().forEach(err()::println);
          return ExitStatus.REFUSED;
        }
        started++;
        out().println(outcome.number());
        for (String notice : outcome.messages()) {
          // A warning about a line of the request has been given, with its place in the file.
          boolean repeated = notice.contains("-a '");
          if (!repeated && notices.size() < MOST_NOTICES && notices.add(notice)) {
            err().println(notice);
          }
        }
      }
      return 0;
    } finally {
      say(summary(started, jobs.size()));
    }
  }

  private static String summary(int started, int all) {
    if (started == 0) {
      return "no job was submitted";
    }
    String count = (started < all ? "only the first " + started + " of " : "") + all;
    String advice = "follow with `allot queue`, or stop with `allot cancel NUMBER...`";
    return "submitted " + count + (all == 1 ? " job; " : " jobs; ") + advice;
  }

  private static String shellLine(JobLauncher launcher, Job job) {
    List<String> words = launcher.arguments(job).stream().map(SubmitCommand::shellWord).toList();
    String directory = shellWord(FileNames.name(launcher.directory(job)));
    return "cd " + directory + " && allot " + String.join(" ", words);
  }

  private static String shellWord(String word) {
    if (word.matches("[\\w./=:,+@%-]+")) {
      return word;
    }
    return Text.printable(word).equals(word)
        ? "'" + word.replace("'", "'\\''") + "'"
        : "$'" + Text.printable(word.replace("\\", "\\\\")).replace("'", "\\'") + "'";
  }
}
