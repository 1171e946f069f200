package allot.cli;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.job.ExitStatus;
import allot.core.knob.Knob;
import allot.core.knob.KnobTopic;
import allot.core.knob.Variable;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Ties the names in C, in scripts and in Java's strings to the tables behind docs/reference. */
class ReferenceTablesTest {
  private static final Path ROOT = Path.of(System.getProperty("allot.root"));

  /** Every program has these, so the manual does not list them. */
  private static final List<String> ORDINARY =
      List.of("HOME", "LC_ALL", "PATH", "PWD", "TERM", "TZ");

  private static String java = "";
  private static String wrapper = "";
  private static String scripts = "";

  @BeforeAll
  static void readSources() throws IOException {
    java = read("java", "(core|linux|agent|cli)/src/main/(?!.*/knob/).*\\.java");
    wrapper = read("native/wrapper", "[^/]*\\.[ch]");
    scripts = read("cgroups", "tools/.+|slurm/shim");
  }

  private static String read(String directory, String pattern) throws IOException {
    Path top = ROOT.resolve(directory);
    StringBuilder text = new StringBuilder();
    try (Stream<Path> files = Files.walk(top)) {
      for (Path file : files.filter(f -> top.relativize(f).toString().matches(pattern)).toList()) {
        text.append(Files.readString(file));
      }
    }
    return text.toString();
  }

  private static List<String> found(String regex, String text) {
    List<String> groups =
        Pattern.compile(regex).matcher(text).results().map(m -> m.group(1)).toList();
    assertThat(groups).as(regex).isNotEmpty();
    return groups;
  }

  @Test
  void everyVariableInTheSourcesIsInTheTable() {
    List<String> used = new ArrayList<>();
    used.addAll(found("(?:variable|variable_or|getenv|setenv|read_ad)\\(\"(\\w+)\"", wrapper));
    for (String list : found("(?:VARIABLES|OF_SUBMITTED_JOBS|SOURCES)\\[] = \\{([^}]*)", wrapper)) {
      used.addAll(found("\"(\\w+)\"", list));
    }
    used.addAll(
        found("(?:getenv|(?:getenv\\(\\)|environment(?:\\(\\))?)\\s*\\.\\w+)\\(\"(\\w+)\"", java));
    String ours = "((?:ALLOT|SLURMD?|SBATCH|_CONDOR)_\\w*[A-Z])";
    used.addAll(found("\"" + ours + "[\"=]", java + wrapper));
    used.addAll(found("\\b" + ours + "\\b", scripts));
    // The shims pass the first between their own parts, and the others are knobs of HTCondor's.
    used.removeIf(name -> name.matches("ALLOT_(SLURM_.*|HOME|HOOK_KEYWORD)"));
    used.removeAll(ORDINARY);
    Stream.of(Variable.values()).forEach(variable -> used.removeAll(variable.names()));

    assertThat(used).as("variables to add to %s", Variable.class).isEmpty();
  }

  @Test
  void everyVariableInTheTableIsUsed() {
    String all = java + wrapper + scripts;
    for (Variable variable : Variable.values()) {
      // The knob's default is what sets the thread counts.
      if (variable != Variable.THREAD_COUNTS && !java.contains("Variable." + variable + ".")) {
        assertThat(variable.names()).allMatch(all::contains, "is in the sources");
      }
    }
  }

  @Test
  void everyKnobInTheTableIsReadAndHasOneTopic() {
    List<String> named = found("\\bKnob\\s*\\.([A-Z_0-9]+)", java);

    assertThat(Stream.of(Knob.values()).map(Knob::name)).isSubsetOf(named);
    assertThat(Stream.of(KnobTopic.values()).flatMap(topic -> topic.knobs().stream()))
        .containsExactly(Knob.values());
  }

  @Test
  void theWrappersExitStatusesAreInTheTable() throws IllegalAccessException {
    List<String> table = new ArrayList<>();
    for (Field field : ExitStatus.class.getFields()) {
      table.add("EXIT_" + field.getName() + " = " + field.getInt(null));
    }

    assertThat(found("(EXIT_\\w+ = \\d+)", wrapper)).isSubsetOf(table);
  }

  @Test
  void everyOptionThatTheWrapperParsesHasHelp() {
    String option = "\\{\"([a-z-]+)\", \\w+_argument";
    List<String> ofRun = found(option, found("(?s)LONG_OPTIONS\\[] = (.*?)};", wrapper).get(0));
    List<String> ofSubmit = new ArrayList<>(found(option, wrapper));
    // It refuses these.
    ofSubmit.removeAll(List.of("wait", "no-wait", "usage", "detach", "input"));

    assertThat(ofRun).isSubsetOf(found("\"  (?:-\\w,|   ) --([a-z-]+)", wrapper));
    assertThat(ofSubmit.stream().map(name -> "--" + name))
        .isSubsetOf(Catalog.specOf("submit").orElseThrow().optionsMap().keySet());
  }
}
