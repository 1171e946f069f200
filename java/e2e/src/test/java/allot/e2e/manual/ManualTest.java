package allot.e2e.manual;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.e2e.harness.Machine;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What can be checked of the manual without running anything. */
class ManualTest {
  private static final Path ROOT = Path.of(System.getProperty("allot.root"));
  private static final Set<String> NOT_SOURCES = Set.of(".git", "target", "shared");
  private static final Pattern QUOTED_MESSAGE = Pattern.compile("(?m)^\\| `([^`]+)` \\|");
  private static final Pattern NAMED_PAGE = Pattern.compile("\\bdocs/[\\w/-]+\\.md");

  /** A link that the packages add, since allot.conf names it and must not change. */
  private static final String ONLY_IN_PACKAGES = "docs/configuration.md";

  @Test
  void everyBlockIsOneThatItsTestCanRun() throws IOException {
    String lab = files("cgroups/guest/lab.*").stream().map(Machine::read).collect(joining());
    for (Example example : Page.allExamples()) {
      switch (example.setting()) {
        case NOT_RUN, DIAGRAM, CLONE -> {}
        case LAB -> assertThat(lab).as("%s", example).contains("example " + example.file().get());
        default ->
            assertThat(
                    example.isTranscript()
                        || example.isConfiguration()
                        || example.file().isPresent())
                .as("%s is a transcript, configuration or a named file", example)
                .isTrue();
      }
    }
  }

  @Test
  void aBlockWithNoSettingFails(@TempDir Path directory) {
    for (String block : List.of("```sh\nls\n```", "```sh somewhere\nls\n```", "    ls")) {
      Path page = directory.resolve("page.md");
      Machine.write(page, "Text\n\n" + block);
      assertThatThrownBy(() -> new Page(page).examples()).hasMessageContaining("page.md:3");
    }
  }

  @Test
  void outputMayDifferOnlyInWhatVaries() {
    Step step = Step.parse("$ allot queue\n1 ana  slot1@n1 0+00:00:05 4 GiB\n...\nend\n").get(0);

    assertThat(step.accepts("1 bo slot1@a.b 0+00:01:00 4 GiB\nx\ny\nend\n", 0, "bo")).isTrue();
    assertThat(step.accepts("1 bo slot1@a.b 0+00:01:00 5 GiB\nend\n", 0, "bo")).isFalse();
    assertThat(step.accepts("1 cy slot1@a.b 0+00:01:00 4 GiB\nend\n", 0, "bo")).isFalse();
    assertThat(new Step("true", "").accepts("a word\n", 0, "bo")).isFalse();
    assertThat(new Step("false", "...\n").accepts("", 1, "bo")).isFalse();
  }

  @Test
  void everyLinkLeadsToAFileAndAHeading() throws IOException {
    Map<Path, List<String>> anchors = new HashMap<>();
    List<String> broken = new ArrayList<>();
    // Those under src are templates, whose links hold where they are published.
    for (Path page : files("(?!.*/src/).*\\.md")) {
      for (String link : new Page(page).links()) {
        String[] parts = link.split("#", 2);
        Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]).normalize();
        boolean leads =
            Files.exists(target)
                && (parts.length == 1
                    || anchors
                        .computeIfAbsent(target, file -> new Page(file).anchors())
                        .contains(parts[1]));
        if (!leads && !link.startsWith("https://")) {
          broken.add(ROOT.relativize(page) + ": " + link);
        }
      }
    }
    assertThat(broken).isEmpty();
  }

  @Test
  void everyPageThatTheCodeNamesExists() throws IOException {
    for (Path file : files("(java|native|cgroups|bin|benchmarks)/.*")) {
      assertThat(NAMED_PAGE.matcher(Machine.read(file)).results())
          .as("pages named in %s", file)
          .filteredOn(page -> !page.group().equals(ONLY_IN_PACKAGES))
          .allSatisfy(page -> assertThat(ROOT.resolve(page.group())).exists());
    }
  }

  /** The messages in transcripts are compared with real ones; these are the ones in tables. */
  @Test
  void everyQuotedMessageIsStillInTheProduct() throws IOException {
    String literals =
        files("java/\\w+/src/main/.*\\.java|native/wrapper/.*\\.c").stream()
            .map(Machine::read)
            .collect(joining("\n"))
            .replaceAll("\"\\s*\\+?\\s*\"", "");
    List<String> phrases =
        QUOTED_MESSAGE
            .matcher(Machine.read(ROOT.resolve("docs/troubleshooting.md")))
            .results()
            .flatMap(row -> Stream.of(row.group(1).split(" ?\\.\\.\\. ?")))
            .toList();

    assertThat(phrases).isNotEmpty();
    assertThat(phrases.stream().filter(phrase -> !literals.contains(phrase))).isEmpty();
  }

  private static List<Path> files(String pattern) throws IOException {
    List<Path> found = new ArrayList<>();
    Files.walkFileTree(
        ROOT,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes ignored) {
            return !directory.equals(ROOT) && NOT_SOURCES.contains(directory.toFile().getName())
                ? FileVisitResult.SKIP_SUBTREE
                : FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes ignored) {
            if (ROOT.relativize(file).toString().matches(pattern)) {
              found.add(file);
            }
            return FileVisitResult.CONTINUE;
          }
        });
    return found;
  }
}
