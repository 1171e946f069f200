package allot.agent.api;

import allot.agent.engine.ParsedRequest;
import allot.agent.loop.EventLoop;
import allot.agent.loop.SerialExecutor;
import allot.agent.protocol.Message;
import allot.core.InputException;
import allot.core.submit.Request;
import allot.core.submit.RequestReader;
import allot.core.submit.RequestSources;
import allot.core.submit.SourceFile;
import allot.core.submit.SubmitTemplates;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Reads the request in a message. Plain options are read at once. Submit text has macros and can be
 * long, so it is read on a worker, one at a time for each user and in the order of arrival.
 */
public final class RequestParser {
  private static final int PLAIN_OPTIONS = 16;
  private static final int PLAIN_LENGTH = 200;

  private final EventLoop loop;
  private final Supplier<SubmitTemplates> templates;
  private final Map<Integer, SerialExecutor> executors = new HashMap<>();

  RequestParser(EventLoop loop, Supplier<SubmitTemplates> templates) {
    this.templates = templates;
    this.loop = loop;
  }

  void read(int uid, Message message, List<String> customResources, Consumer<ParsedRequest> then) {
    RequestSources sources = sourcesOf(message);
    SerialExecutor executor = executors.computeIfAbsent(uid, key -> new SerialExecutor(loop));
    if (!executor.isBusy() && isPlain(sources)) {
      then.accept(() -> RequestReader.read(sources, customResources));
      return;
    }
    SubmitTemplates known = templates.get();
    executor.offload(
        () -> RequestReader.read(sources, customResources, known),
        request -> then.accept(() -> request),
        error -> then.accept(() -> rethrow(error)));
  }

  private static Request rethrow(Exception error) throws InputException {
    if (error instanceof InputException bad) {
      throw bad;
    }
    throw new IllegalStateException(error);
  }

  private static boolean isPlain(RequestSources sources) {
    boolean plain =
        sources.file().isEmpty()
            && sources.specs().isEmpty()
            && sources.requirements().isEmpty()
            && sources.options().size() <= PLAIN_OPTIONS;
    for (String option : sources.options()) {
      plain &= option.length() <= PLAIN_LENGTH && option.indexOf('$') < 0;
    }
    return plain;
  }

  static RequestSources sourcesOf(Message message) {
    Optional<byte[]> bytes = message.bytes("file");
    return new RequestSources(
        bytes.isEmpty()
            ? Optional.empty()
            : Optional.of(new SourceFile(message.text("file_name").orElse("-f"), bytes.get())),
        message.text("specs"),
        message.text("requirements"),
        message.all("option"));
  }
}
