package allot.core.job;

import allot.classad.ClassAd;
import java.util.List;
import java.util.Optional;

/** What of a job's ad is for its owner and the administrators alone. */
public final class Privacy {
  private static final List<String> PRIVATE = List.of("Args", "Arguments", "Env", "Environment");

  /** Who asks about jobs. */
  public record Viewer(String name, boolean administrator) {
    public boolean maySeeAllOf(ClassAd job) {
      return administrator || JobAds.owner(job).equals(name);
    }

    public ClassAd view(ClassAd job) {
      return maySeeAllOf(job) ? job : redact(job);
    }
  }

  private Privacy() {}

  public static boolean isPrivate(String attribute) {
    return PRIVATE.stream().anyMatch(attribute::equalsIgnoreCase);
  }

  /** The ad as anyone may see it. */
  public static ClassAd redact(ClassAd job) {
    ClassAd.Builder ad = job.toBuilder();
    PRIVATE.forEach(ad::remove);
    return ad.build();
  }

  /** What follows the program in a process's command line, where a wrapper or shell may lead. */
  public static Optional<String> argumentsIn(List<String> commandLine, String program) {
    for (int i = 0; i < commandLine.size(); i++) {
      String word = commandLine.get(i);
      if (word.equals(program) || word.endsWith("/" + program)) {
        return Optional.of(
            String.join(" ", commandLine.subList(i + 1, commandLine.size())).strip());
      }
    }
    return Optional.empty();
  }
}
