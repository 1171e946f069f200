package allot.e2e.manual;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.FakeGpus;
import allot.e2e.harness.Result;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the examples of the README and the guides. Each section starts on a fresh machine. */
class ManualIT {
  /** These are read from top to bottom, so each is one session. */
  private static final Set<String> FIRST_PAGES = Set.of("README.md", "quick-start.md");

  private static final String MACHINE = "NUM_CPUS = 8\nMEMORY = 16G\nSTARTD_DETECT_GPUS = false";

  /** Narrows a run to the sessions whose names contain this. */
  private static final String ONLY = System.getProperty("allot.manual.only", "");

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @ParameterizedTest(name = "{0}", allowZeroInvocations = true)
  @MethodSource
  void firstPages(List<Example> examples) {
    play(examples);
  }

  @Tag("slow")
  @ParameterizedTest(name = "{0}", allowZeroInvocations = true)
  @MethodSource
  void guides(List<Example> examples) {
    play(examples);
  }

  @Tag("clients")
  @ParameterizedTest(name = "{0}", allowZeroInvocations = true)
  @MethodSource
  void workflowEngines(List<Example> examples) {
    play(examples);
  }

  @Tag("site")
  @Test
  void underSlurm() {
    Await.value(
        "Slurm's node", () -> sandbox.shell("sinfo -h -o %t").run().out().strip(), "idle"::equals);
    new Session(sandbox.command("bash").unset("ALLOT_SOCKET").as(User.ORDINARY), text -> {})
        .play(Page.examples(Setting.SLURM));
  }

  @Test
  void everyConfigurationLoadsAndEachOfItsKnobsActs() {
    List<String> parts = new ArrayList<>(List.of(MACHINE));
    Page.allExamples().stream().filter(Example::isConfiguration).forEach(e -> parts.add(e.text()));
    String file = sandbox.file("all.conf", String.join("\n", parts)).toString();

    Result check = sandbox.allot("config", "--check", "--config", file).run().succeeded();

    assertThat(check.out() + check.err()).doesNotContain("no effect");
  }

  static Stream<Named<List<Example>>> firstPages() {
    return sessions(Page.examples(Setting.USER).stream().filter(ManualIT::isOnAFirstPage));
  }

  static Stream<Named<List<Example>>> guides() {
    return sessions(
        Stream.of(Setting.USER, Setting.GPUS)
            .flatMap(setting -> Page.examples(setting).stream())
            .filter(example -> example.setting() != Setting.USER || !isOnAFirstPage(example)));
  }

  static Stream<Named<List<Example>>> workflowEngines() {
    return sessions(Page.examples(Setting.CLIENTS).stream());
  }

  private static boolean isOnAFirstPage(Example example) {
    return FIRST_PAGES.contains(example.page().getFileName().toString());
  }

  private static Stream<Named<List<Example>>> sessions(Stream<Example> examples) {
    return examples
        .collect(groupingBy(ManualIT::sessionName, LinkedHashMap::new, toList()))
        .entrySet()
        .stream()
        .filter(session -> session.getKey().contains(ONLY))
        .map(session -> Named.of(session.getKey(), session.getValue()));
  }

  private static String sessionName(Example example) {
    String section = isOnAFirstPage(example) ? "" : " " + example.section();
    return example.page().getFileName() + section + " (" + example.setting() + ")";
  }

  private void play(List<Example> examples) {
    List<String> lines =
        new ArrayList<>(
            examples.get(0).setting() == Setting.GPUS
                ? List.of(
                    "NUM_CPUS = 32", "MEMORY = 256G", new FakeGpus(sandbox).withoutMig().knob())
                : List.of(MACHINE));
    lines.addAll(List.of("DISK = 100G", "use ALLOT : Defaults"));
    Agent agent = sandbox.agent(String.join("\n", lines)).as(User.ORDINARY).start();
    new Session(
            agent.shell("exec bash"),
            text -> {
              lines.add(text);
              agent.configure(String.join("\n", lines));
            })
        .play(examples);
  }
}
