package allot.core.submit;

import static allot.core.submit.Requests.file;
import static allot.core.submit.Requests.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import allot.core.InputException;
import java.util.Collections;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Each limit lets its own figure through, and refuses one more. */
class SubmitLimitsTest {
  private static final FakeEnvironment WORLD =
      new FakeEnvironment(Map.of("empty", "", "self", "include : self"));

  private interface Reading {
    Object read(int size) throws InputException;
  }

  private static void holdsAt(int limit, String message, Reading reading) throws InputException {
    assertThat(reading.read(limit)).isNotNull();
    refusal(() -> reading.read(limit + 1)).contains(message);
  }

  private static String lines(int count, IntFunction<String> line) {
    return IntStream.range(0, count).mapToObj(line).collect(Collectors.joining("\n"));
  }

  @Test
  void bytes() throws InputException {
    holdsAt(SubmitLimits.MAX_SOURCE_BYTES, "longer than", n -> file("#".repeat(n)));
  }

  @Test
  void names() throws InputException {
    holdsAt(SubmitLimits.MAX_NAMES, "different names", n -> file(lines(n, i -> "+A" + i + "=1")));
    holdsAt(SubmitLimits.MAX_NAME_LENGTH, "a name may", n -> file("a".repeat(n) + " = 1"));
    holdsAt(
        SubmitLimits.MAX_NAMES,
        "options",
        n -> Requests.options(Collections.nCopies(n, "cpus=1").toArray(String[]::new)));
  }

  @Test
  void oneJobsCommands() throws InputException {
    holdsAt(
        SubmitLimits.MAX_AD_CHARACTERS,
        "the job's commands",
        n -> file("batch_name = " + "x".repeat(n - "batch_name".length())));
  }

  @Test
  void expansion() throws InputException {
    // Each evaluation is charged as the costliest could be.
    holdsAt(63, "steps", n -> file("x = 1\n+A = \"" + "$INT(x)".repeat(n) + "\""));
  }

  @Test
  void macrosThatDoubleAreStopped() {
    String chain = lines(60, i -> "m" + i + " = $(m" + (i + 1) + ":)$(m" + (i + 1) + ":)");

    refusal(() -> file("x = ab" + "\nx = $(x)$(x)".repeat(64))).contains("doubles");
    refusal(() -> file(chain + "\n+A = 1$(m0)")).contains("steps");
    refusal(() -> file(chain + "\nm60 = 1\n+A = $(m0)")).containsAnyOf("steps", "doubles");
  }

  @Test
  void resources() throws InputException {
    holdsAt(
        Requests.TELESCOPE.size() + SubmitLimits.MAX_OTHER_RESOURCES,
        "too many resources",
        n -> file(lines(n, i -> "request_other" + i + " = 0")));
    holdsAt(0, "too large", n -> file("request_spindle = " + (SubmitLimits.MAX_COUNT + n)));
    holdsAt(0, "too large", n -> Requests.options("cpus=" + (SubmitLimits.MAX_COUNT + n)));
  }

  @Test
  void includes() throws InputException {
    holdsAt(
        SubmitLimits.MAX_INCLUDES,
        "includes",
        n -> WORLD.submit("include : empty\n".repeat(n) + "cmd = a\nqueue"));
    refusal(() -> WORLD.submit("include : self")).contains("include itself");
  }

  @Test
  void jobs() throws InputException {
    holdsAt(SubmitLimits.MAX_JOBS, "jobs", n -> WORLD.submit("cmd = a\nqueue\nqueue " + (n - 1)));
    String large = "cmd = " + "a".repeat((1 << 17) - "cmd".length());
    holdsAt(
        SubmitLimits.MAX_SUBMISSION_CHARACTERS >> 17,
        "the jobs' commands",
        n -> WORLD.submit(large + "\nqueue " + n));
  }

  @Test
  void warnings() throws InputException {
    int most = SubmitLimits.MAX_WARNINGS;

    assertThat(file(lines(most, i -> "unused" + i + " = 1")).warnings()).hasSize(most);
    assertThat(file(lines(10 * most, i -> "unused" + i + " = 1")).warnings())
        .hasSize(most + 1)
        .endsWith("there are more warnings than these " + most);
  }
}
