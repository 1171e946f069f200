package allot.e2e.manual;

import static java.util.stream.Collectors.joining;

import allot.e2e.harness.Await;
import allot.e2e.harness.Command;
import allot.e2e.harness.Running;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A reader who types examples into one shell, and compares what it prints with the manual.
 *
 * <p>With {@code -Dallot.manual.record=true}, output that differs is written into the page instead.
 */
public final class Session {
  private static final boolean RECORDING = Boolean.getBoolean("allot.manual.record");
  private static final long RECORDING_PAUSE_MILLIS = 2000;
  private static final Pattern PROMPT = Pattern.compile("\u0001(\\d+)\n");

  /** The tester already administers the agent, and the reader's own programs do nothing. */
  private static final String PRELUDE =
      """
      sudo() { "$@"; }
      for program in prepare simulate train merge; do
        echo '#!/bin/sh' >$program && chmod +x $program
      done""";

  /** What the agent says because it plays a larger machine than this one. */
  private static final Pattern PRETENCE =
      Pattern.compile("(?m)^allot: .*(NUM_CPUS|MEMORY) is .* but there (is|are) .* here.*\n");

  private record Answer(String output, int status) {}

  private final Running shell;
  private final Consumer<String> configure;
  private final String user;
  private UnaryOperator<String> localize = UnaryOperator.identity();
  private int consumed;

  /**
   * Starts the shell.
   *
   * @param bash a command that runs bash on its standard input
   * @param configure is given each further part of allot's configuration
   */
  public Session(Command bash, Consumer<String> configure) {
    this.shell = bash.start();
    this.configure = configure;
    type(PRELUDE);
    user = type("id -un").output().strip();
  }

  /** Changes commands, files and configuration, for names that this machine lacks. */
  public Session localized(UnaryOperator<String> change) {
    localize = change;
    return this;
  }

  public void play(List<Example> examples) {
    for (Example example : examples) {
      if (example.isTranscript()) {
        playTranscript(example);
      } else if (example.isConfiguration()) {
        configure.accept(local(example.text()));
      } else {
        String file = local(example.file().orElseThrow());
        String text = local(example.text());
        type("cat >%s <<'END'\n%sEND".formatted(file, text));
        type(text.startsWith("#!") ? "chmod +x " + file : "true");
      }
    }
  }

  private void playTranscript(Example example) {
    List<Step> seen = new ArrayList<>();
    for (Step step : Step.parse(example.text())) {
      seen.add(RECORDING ? record(step) : check(example, step));
    }
    if (RECORDING) {
      String text = seen.stream().map(Step::toString).collect(joining());
      Await.unchecked(
          () ->
              Files.writeString(
                  example.page(),
                  Files.readString(example.page()).replace(example.text() + "```", text + "```")));
    }
  }

  private Step check(Example example, Step step) {
    String wanted = "%s to print what it shows:\n%s".formatted(example, step);
    String command = local(step.command());
    if (step.isQuestion()) {
      Await.value(wanted, () -> type(command), answer -> fits(step, answer));
    } else {
      Answer answer = type(command);
      if (!fits(step, answer)) {
        throw new AssertionError("expected " + wanted + "but saw: " + answer);
      }
    }
    return step;
  }

  private Step record(Step step) {
    Await.pause(step.isQuestion() ? RECORDING_PAUSE_MILLIS : 0);
    Answer answer = type(local(step.command()));
    return fits(step, answer) ? step : new Step(step.command(), answer.output());
  }

  private boolean fits(Step step, Answer answer) {
    return new Step(step.command(), localize.apply(step.shown()))
        .accepts(answer.output(), answer.status(), user);
  }

  private String local(String text) {
    return localize.apply(text.replaceAll("\\bana\\b", user));
  }

  /** The status is restored after the prompt, for a transcript's {@code echo $?}. */
  private Answer type(String command) {
    shell.type("{ " + command + "\n} </dev/null 2>&1\n");
    shell.type("status=$?; printf '\\001%s\\n' $status; (exit $status)\n");
    shell.await("the end of " + command, () -> PROMPT.matcher(shell.out()).find(consumed));
    String out = shell.out();
    Matcher prompt = PROMPT.matcher(out);
    prompt.find(consumed);
    String output = out.substring(consumed, prompt.start());
    consumed = prompt.end();
    return new Answer(PRETENCE.matcher(output).replaceAll(""), Integer.parseInt(prompt.group(1)));
  }
}
