package allot.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.cli.view.AdView;
import allot.core.job.Privacy;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * The agent withholds other users' arguments. The command reads them where {@code ps} does, so the
 * kernel decides who sees them, and a program that wipes its command line is respected.
 */
final class VisibleArguments {
  private static final int MOST_BYTES = 8192;

  private VisibleArguments() {}

  static AdView addTo(AdView job) {
    if (job.has("Args") || !job.has("Cmd") || !job.has("JobPid")) {
      return job;
    }
    Path commandLine = Path.of("/proc/" + job.number("JobPid") + "/cmdline");
    try (InputStream in = Files.newInputStream(commandLine)) {
      List<String> words = List.of(new String(in.readNBytes(MOST_BYTES), UTF_8).split("\0", -1));
      return Privacy.argumentsIn(words, job.text("Cmd"))
          .map(arguments -> job.ad().toBuilder().put("Args", arguments).build())
          .map(ad -> new AdView(ad, job.nowSeconds()))
          .orElse(job);
    } catch (IOException hiddenOrGone) {
      return job;
    }
  }
}
