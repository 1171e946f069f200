package allot.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Value;
import allot.core.job.Privacy;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The agent withholds other users' arguments. The command reads them where {@code ps} does, so the
 * kernel decides who sees them, and a program that wipes its command line is respected.
 */
final class VisibleArguments {
  private static final int MOST_BYTES = 8192;

  private VisibleArguments() {}

  static ClassAd addTo(ClassAd job) {
    Optional<String> program = Evaluator.attribute("Cmd", job, ClassAd.EMPTY, 0).string();
    if (job.lookup("Args") != null
        || program.isEmpty()
        || !(Evaluator.attribute("JobPid", job, ClassAd.EMPTY, 0) instanceof Value.Int pid)) {
      return job;
    }
    try (InputStream in = Files.newInputStream(Path.of("/proc/" + pid.value() + "/cmdline"))) {
      List<String> words = List.of(new String(in.readNBytes(MOST_BYTES), UTF_8).split("\0", -1));
      return Privacy.argumentsIn(words, program.get())
          .map(arguments -> job.toBuilder().put("Args", arguments).build())
          .orElse(job);
    } catch (IOException hiddenOrGone) {
      return job;
    }
  }
}
