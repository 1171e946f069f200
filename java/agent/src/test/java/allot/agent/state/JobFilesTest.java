package allot.agent.state;

import static org.assertj.core.api.Assertions.assertThat;

import allot.classad.ClassAd;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JobFilesTest {
  @TempDir Path state;
  private JobFiles files;

  @BeforeEach
  void open() throws IOException {
    files = new JobFiles(state);
  }

  @Test
  void aJobHasItsAdsAndFeaturesUntilTheyAreRemoved() throws IOException {
    ClassAd ad = ClassAd.builder().put("Cmd", "x").build();

    files.write(7, ad, ClassAd.EMPTY, Map.of("job_id", 7L));

    assertThat(contentsOf(7))
        .isEqualTo(Map.of(".job.ad", "Cmd = \"x\"\n", ".machine.ad", "", "job_id", "7\n"));
    files.remove(7);
    assertThat(entries()).isEmpty();
  }

  @Test
  void aJobFindsNothingOfTheOneWhoseDirectoryItGets() throws IOException {
    ClassAd ad = ClassAd.builder().put("Cmd", "a long command").build();
    files.write(1, ad, ad, Map.of("job_id", 1L, "wall_limit_secs", 60L));
    files.addNotice(1, "it will be stopped");
    files.mark(1, "warned");
    Object directory = Files.getAttribute(Path.of(files.features(1)), "unix:ino");
    files.remove(1);

    write(2);

    assertThat(Files.getAttribute(Path.of(files.features(2)), "unix:ino")).isEqualTo(directory);
    assertThat(contentsOf(2)).isEqualTo(Map.of(".job.ad", "", ".machine.ad", "", "job_id", "2\n"));
    assertThat(entries()).containsExactly("2");
  }

  @Test
  void aJobDoesNotCloseItsDirectoryToTheNext() throws IOException {
    write(1);
    Files.setAttribute(Path.of(files.features(1)), "unix:mode", 0700);
    files.remove(1);

    write(2);

    assertThat(Files.getAttribute(Path.of(files.features(2)), "unix:mode")).isEqualTo(040755);
  }

  @Test
  void aFileThatAJobHasLinkedElsewhereIsNotWrittenOver() throws IOException {
    write(1);
    Path kept = Files.createLink(state.resolve("kept"), Path.of(files.features(1), "job_id"));
    files.remove(1);
    write(2);
    Path target = Files.writeString(state.resolve("target"), "mine");
    Files.delete(Path.of(files.jobAd(2)));
    Files.createSymbolicLink(Path.of(files.jobAd(2)), target);
    files.remove(2);

    write(3);

    assertThat(kept).hasContent("1");
    assertThat(target).hasContent("mine");
    assertThat(contentsOf(3)).isEqualTo(Map.of(".job.ad", "", ".machine.ad", "", "job_id", "3\n"));
  }

  @Test
  void theNextAgentKeepsOnlyTheDirectoriesOfItsJobs() throws IOException {
    write(1);
    write(2);
    Files.createDirectories(state.resolve("jobs/.spare-3/left by the first release"));

    new JobFiles(state).removeAllBut(Set.of("1"));

    assertThat(entries()).containsExactly("1");
  }

  private void write(long job) throws IOException {
    files.write(job, ClassAd.EMPTY, ClassAd.EMPTY, Map.of("job_id", job));
  }

  private List<String> entries() throws IOException {
    return namesIn(state.resolve("jobs"));
  }

  private Map<String, String> contentsOf(long job) throws IOException {
    Path directory = Path.of(files.features(job));
    Map<String, String> contents = new TreeMap<>();
    for (String name : namesIn(directory)) {
      contents.put(name, Files.readString(directory.resolve(name)));
    }
    return contents;
  }

  private static List<String> namesIn(Path directory) throws IOException {
    try (Stream<Path> listing = Files.list(directory)) {
      return listing.map(path -> path.getFileName().toString()).toList();
    }
  }
}
