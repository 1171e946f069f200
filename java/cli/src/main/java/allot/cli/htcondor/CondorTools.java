package allot.cli.htcondor;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.agent.setup.Script;
import allot.classad.ClassAd;
import allot.core.ByName;
import allot.core.htcondor.StarterAds;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Runs HTCondor's commands. Each method throws {@code NoSuchFileException} if they are missing.
 *
 * @param directory where they are; empty to search PATH
 */
public record CondorTools(String directory) {
  private static final long TIMEOUT_SECONDS = 60;
  private static final Pattern ASSIGNMENT = Pattern.compile("(?m)^([\\w.]+) = ?(.*)");

  /** What a command printed, with the last line of its errors if it failed. */
  record Result(String output, Optional<String> failure) {}

  Result attempt(String tool, String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(arguments));
    command.add(0, directory.isEmpty() ? tool : directory + "/" + tool);
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(TIMEOUT_SECONDS);
    try (Script script = Script.start(command, Map.of(), Optional.of("/"))) {
      ByteArrayOutputStream output = new ByteArrayOutputStream();
      for (byte[] chunk = script.read(deadline); chunk.length > 0; chunk = script.read(deadline)) {
        output.writeBytes(chunk);
      }
      boolean failed = script.exitStatus(deadline) != 0;
      return new Result(
          output.toString(UTF_8),
          failed ? Optional.of(tool + " failed: " + script.lastError()) : Optional.empty());
    } catch (TimeoutException e) {
      throw new IOException(tool + " has not answered in " + TIMEOUT_SECONDS + " s", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException(tool + " was interrupted");
    }
  }

  String run(String tool, String... arguments) throws IOException {
    Result result = attempt(tool, arguments);
    if (result.failure().isPresent()) {
      throw new IOException(result.failure().get());
    }
    return result.output();
  }

  /** A knob's value in the files, as a startd would read them; empty if it has none. */
  String knob(String name) throws IOException {
    Result result = attempt("condor_config_val", "-subsystem", "STARTD", name);
    return result.failure().isPresent() ? "" : result.output().strip();
  }

  /** A running daemon's knobs whose names match, unexpanded. Each costs a connection to it. */
  Map<String, String> liveKnobs(String daemon, String pattern) throws IOException {
    // A pattern that starts with ^ would name a template.
    return assignments(run("condor_config_val", "-" + daemon, "-dump", "(^(" + pattern + ")$)"));
  }

  static Map<String, String> assignments(String text) {
    Map<String, String> knobs = new HashMap<>();
    for (Matcher line = ASSIGNMENT.matcher(text); line.find(); ) {
      knobs.put(line.group(1), line.group(2).strip());
    }
    return ByName.copyOf(knobs);
  }

  /** The ads in the output of {@code -long}. */
  static List<ClassAd> ads(String output) {
    return Stream.of(output.split("\n\n", -1))
        .map(StarterAds::parse)
        .filter(ad -> ad.size() > 0)
        .toList();
  }
}
