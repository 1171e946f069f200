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
 * The agent withholds other users' arguments. The caller reads them where {@code ps} does, so the
 * kernel decides who sees them, and a program that wipes its command line is respected.
 */
public final class VisibleArguments {
  private static final int MOST_BYTES = 8192;

  private VisibleArguments() {}

  public static boolean areWithheld(AdView job) {
    return !job.has("Args") && job.has("Cmd") && job.has("JobPid");
  }

  static AdView addTo(AdView job) {
    if (!areWithheld(job)) {
      return job;
    }
    Path commandLine = Path.of("/proc/" + job.number("JobPid") + "/cmdline");
    try (InputStream in = Files.newInputStream(commandLine)) {
      return addTo(job, in.readNBytes(MOST_BYTES));
    } catch (IOException hiddenOrGone) {
      return job;
    }
  }

  /** The job with the arguments in its first process's command line, if that has them. */
  public static AdView addTo(AdView job, byte[] commandLine) {
    List<String> words = List.of(new String(commandLine, UTF_8).split("\0", -1));
    return Privacy.argumentsIn(words, job.text("Cmd"))
        .map(arguments -> job.ad().toBuilder().put("Args", arguments).build())
        .map(ad -> new AdView(ad, job.nowSeconds()))
        .orElse(job);
  }
}
