package allot.cli.submit;

import allot.agent.protocol.Message;
import allot.core.batch.LogName;
import allot.core.submit.Command;
import allot.core.submit.Launch;
import allot.core.submit.Submission.Job;
import allot.linux.files.FileNames;
import java.util.List;
import java.util.Optional;

/** Describes a submit file's jobs to the agent's queue. */
public final class QueueMessage {
  private QueueMessage() {}

  public static Message of(List<Job> jobs, JobLauncher launcher) {
    Message message = Message.fromClient("submit");
    jobs.forEach(job -> message.add("job", of(job, launcher).encode()));
    return message;
  }

  private static Message of(Job job, JobLauncher launcher) {
    Launch launch = job.launch();
    Message frame =
        new Message("job")
            .add("directory", FileNames.encode(FileNames.name(launcher.directory(job))));
    launcher.command(job).forEach(word -> frame.add("argument", FileNames.encode(word)));
    job.request().forEach(line -> frame.add("option", "append=" + line));
    addStream(frame, "input", launch.input());
    addStream(frame, "output", launch.output());
    addStream(frame, "error", launch.error());
    launcher.assignments(job).forEach(variable -> frame.add("set", FileNames.encode(variable)));
    return frame.add("clear_environment", launch.inheritsEverything() ? "no" : "yes");
  }

  private static void addStream(Message frame, String stream, Optional<Command> file) {
    String name = file.map(Command::value).map(LogName::literal).orElse("/dev/null");
    frame.add("how", FileNames.encode(stream + "=" + name));
  }
}
