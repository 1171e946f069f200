package allot.agent.batch;

import allot.agent.protocol.AdBytes;
import allot.agent.protocol.Message;
import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.core.InputException;
import allot.core.Text;
import allot.core.batch.BatchAds;
import allot.core.batch.Indices;
import allot.core.batch.ItemList;
import allot.core.batch.JobCommand;
import allot.core.batch.SubmitOptions;
import allot.core.config.Decoder;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.submit.Request;
import allot.core.submit.RequestReader;
import allot.core.submit.RequestSources;
import allot.core.submit.SubmitLimits;
import allot.core.submit.SubmitTemplates;
import allot.linux.files.FileNames;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A {@code submit} message, read and checked. Reading can be slow, so it is done on a worker.
 *
 * @param parts one for a command, or one for each job of a submit file
 * @param onEnd the job that follows them all
 */
record SubmitMessage(List<Part> parts, Optional<Part> onEnd, Set<String> notices) {
  /** What an {@code --on-end} command takes over from the request, since a site may demand it. */
  private static final List<String> INHERITED = List.of("AcctGroup", JobAds.MAX_RUNTIME);

  /** Of the heap. A message's options count for each of its jobs, so its size is no bound. */
  private static final long MOST_BYTES = 128 << 20;

  /**
   * What becomes one batch.
   *
   * @param items one for each job, or none
   */
  record Part(
      Job job,
      SubmitOptions options,
      JobCommand command,
      Optional<Indices> array,
      List<String> items) {
    long count() {
      return array.map(Indices::count).orElse(1L);
    }
  }

  /** Makes the job that a request asks for, or refuses it. */
  interface JobMaker {
    Job make(Request request, List<String> command, List<String> notices) throws InputException;
  }

  static SubmitMessage read(
      Message message,
      RequestSources sources,
      List<String> resources,
      SubmitTemplates templates,
      JobMaker maker)
      throws InputException, IOException {
    Reader reader = new Reader(message, resources, maker);
    List<Part> parts = new ArrayList<>();
    if (message.allBytes("job").size() > SubmitLimits.MAX_JOBS) {
      throw new InputException("one submit file may queue " + SubmitLimits.MAX_JOBS + " jobs");
    }
    for (byte[] frame : message.allBytes("job")) {
      parts.add(reader.ofFile(Message.decodeFrame(frame)));
    }
    if (parts.isEmpty()) {
      parts.add(reader.ofCommand(RequestReader.read(sources, resources, templates)));
    }
    return new SubmitMessage(
        parts, reader.onEnd(parts.get(0)), new LinkedHashSet<>(reader.notices));
  }

  long count() {
    return parts.stream().mapToLong(Part::count).sum();
  }

  private static final class Reader {
    private final Message message;
    private final List<String> resources;
    private final JobMaker maker;
    private final List<String> notices = new ArrayList<>();
    private final Map<List<String>, Request> requests = new HashMap<>();
    private final List<String> commonHow;
    private final List<String> commonOptions;
    private final Optional<byte[]> commonDirectory;
    private @Nullable Request firstRequest;
    private long bytes;

    Reader(Message message, List<String> resources, JobMaker maker) {
      this.message = message;
      this.resources = resources;
      this.maker = maker;
      this.commonHow = message.allNames("how");
      this.commonOptions = message.all("option");
      this.commonDirectory = message.bytes("directory");
    }

    Part ofCommand(Request request) throws InputException {
      firstRequest = request;
      SubmitOptions options = optionsOf(request, commonHow);
      Optional<byte[]> file = message.bytes("each");
      List<String> lines =
          file.isEmpty()
              ? List.of()
              : ItemList.read(textOf(file.get()), message.text("each_name").orElse("--each"));
      Optional<Indices> array =
          options.array(file.isEmpty() ? OptionalInt.empty() : OptionalInt.of(lines.size()));
      List<String> items = new ArrayList<>();
      for (long i = 0; file.isPresent() && i < array.orElseThrow().count(); i++) {
        items.add(lines.get((int) array.orElseThrow().at(i) - 1));
      }
      JobCommand command = commandIn(message, options, array.isPresent());
      command.requireWithinLimits(items);
      ItemList.requireStaysText(command.arguments(), items);
      ItemList.warningAbout(items).ifPresent(notices::add);
      for (String name : command.files().values()) {
        if (file.isPresent() && name.contains("{}")) {
          throw new InputException(
              "{} stands for the item only in the command; name the log by the item's number, as in "
                  + Text.quoted(name.replace("{}", "%a")));
        }
      }
      return new Part(
          maker.make(request, message.all("argument"), notices), options, command, array, items);
    }

    /** What the command line says goes before what the file does. */
    Part ofFile(Message job) throws InputException {
      List<String> how = new ArrayList<>(job.allNames("how"));
      how.addAll(commonHow);
      List<String> asked = new ArrayList<>(job.all("option"));
      asked.addAll(commonOptions);
      Request request = requests.get(asked);
      if (request == null) {
        // The file's own warnings have been given, with their places in it.
        request =
            new Request(
                RequestReader.read(RequestSources.ofOptions(asked), resources).ad(), List.of());
        requests.put(asked, request);
      }
      firstRequest = firstRequest == null ? request : firstRequest;
      SubmitOptions options = optionsOf(request, how);
      Job made = maker.make(request, job.all("argument"), notices);
      JobCommand command = commandIn(job, options, false);
      command.requireWithinLimits(List.of());
      // A list of dependencies grows the most when it is read.
      bytes +=
          AdBytes.of(made.ad())
              + 2 * command.length(0)
              + JobCommand.lengthOf(asked)
              + 8 * JobCommand.lengthOf(how);
      if (bytes > MOST_BYTES) {
        throw new InputException(
            "these jobs would take over "
                + (MOST_BYTES >> 20)
                + " MiB of the agent's memory; divide the submission into several");
      }
      return new Part(made, options, command, Optional.empty(), List.of());
    }

    /** What a submit description says of the queue counts unless an option says otherwise. */
    private static SubmitOptions optionsOf(Request request, List<String> how)
        throws InputException {
      List<String> all = new ArrayList<>();
      BiConsumer<String, String> add =
          (attribute, option) ->
              Evaluator.attribute(attribute, request.ad(), ClassAd.EMPTY, 0)
                  .number()
                  .ifPresent(number -> all.add(option + "=" + (long) number));
      add.accept(BatchAds.PRIORITY, "priority");
      add.accept("JobMaxRetries", "retries");
      add.accept("JobStatus", "hold");
      all.addAll(how);
      return new SubmitOptions(all);
    }

    private JobCommand commandIn(Message job, SubmitOptions options, boolean array)
        throws InputException {
      List<String> arguments = job.allNames("argument");
      if (arguments.isEmpty()) {
        throw new InputException("there is no command; put one after --");
      }
      return JobCommand.of(
          arguments,
          directoryOf(job),
          options,
          job.isYes("clear_environment"),
          job.allNames("set"),
          array);
    }

    private String directoryOf(Message job) throws InputException {
      return job.bytes("directory")
          .or(() -> commonDirectory)
          .map(FileNames::decode)
          .filter(directory -> directory.startsWith("/"))
          .orElseThrow(() -> new InputException("the message lacks an absolute directory"));
    }

    Optional<Part> onEnd(Part first) throws InputException {
      Optional<String> script = first.options().text("on-end");
      if (script.isEmpty()) {
        return Optional.empty();
      }
      ClassAd.Builder asked =
          RequestReader.read(RequestSources.ofOptions(List.of("name=on-end")), resources)
              .ad()
              .toBuilder();
      for (String name : INHERITED) {
        if (Objects.requireNonNull(firstRequest).ad().lookup(name) != null) {
          Optional.ofNullable(first.job().ad().lookup(name))
              .ifPresent(fixed -> asked.put(name, fixed));
        }
      }
      Request request = new Request(asked.build(), List.of());
      List<String> arguments = List.of("/bin/sh", "-c", script.get());
      SubmitOptions options = new SubmitOptions(List.of());
      JobCommand command =
          JobCommand.of(arguments, directoryOf(message), options, false, List.of(), false);
      command.requireWithinLimits(List.of());
      return Optional.of(
          new Part(
              maker.make(request, arguments, notices),
              options,
              command,
              Optional.empty(),
              List.of()));
    }

    /** Items are file names as often as not, so bytes that are not UTF-8 are kept. */
    private static String textOf(byte[] file) throws InputException {
      String text = FileNames.decode(file);
      return text.indexOf('\0') < 0
          ? text.replaceFirst("^\ufeff", "")
          : Decoder.decode(file, "--each");
    }
  }
}
