package allot.core.job;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;

/** What jobs are likely to need, from the last few of the same user and name. Sizes are in MiB. */
public final class MemoryEstimates {
  public static final MemoryEstimates NONE =
      new MemoryEstimates(HashTreePMap.empty(), HashTreePMap.empty());

  /** The attribute of a finished job that has its use, averaged over time. */
  public static final String AVERAGE = "AverageMemoryUsage";

  private static final int RUNS_KEPT = 8;

  /** At least so many names are remembered, and at most twice as many. */
  private static final int NAMES_KEPT = 2000;

  private static final long LEAST_GUESS = 128;

  /** After this long, the first job of its name has shown more than a guess could. */
  private static final long GUESS_SECONDS = 300;

  /** A job that has run this many times as long as the earlier ones is not like them. */
  private static final long OUTLIER_TIMES = 10;

  /** What one job used. */
  public record Run(long average, long peak, long seconds) {}

  private final PMap<String, List<Run>> recent;
  private final PMap<String, List<Run>> older;

  private MemoryEstimates(PMap<String, List<Run>> recent, PMap<String, List<Run>> older) {
    this.recent = recent;
    this.older = older;
  }

  /** Equal for jobs that are expected to be alike. One with no name goes by its command line. */
  public static String kindOf(ClassAd job) {
    String name = text("JobBatchName", job);
    String command = text("Cmd", job) + " " + text("Args", job);
    return JobAds.owner(job) + " " + (name.isEmpty() ? command : name).hashCode();
  }

  private static String text(String attribute, ClassAd job) {
    return Evaluator.attribute(attribute, job, ClassAd.EMPTY, 0).string().orElse("");
  }

  /** Learns from a finished job's ad, unless the job was not measured or was cut short. */
  public MemoryEstimates after(ClassAd job) {
    long peak = number("MemoryUsage", job);
    String cause = text("EndCause", job);
    boolean needsMore =
        cause.equals(EndCause.NO_ROOM.word()) || cause.equals(EndCause.MEMORY.word());
    boolean whole =
        cause.equals(EndCause.ENDED.word())
            || (cause.equals(EndCause.EXITED.word()) && number("ExitCode", job) == 0);
    if (peak == 0 || !(whole || needsMore)) {
      return this;
    }
    long average = needsMore || job.lookup(AVERAGE) == null ? peak : number(AVERAGE, job);
    long seconds = number("RemoteWallClockTime", job) - number(JobAds.SUSPENDED_SECONDS, job);
    return after(job, new Run(Math.min(average, peak), peak, seconds));
  }

  public MemoryEstimates after(ClassAd job, Run run) {
    List<Run> runs =
        Stream.concat(Stream.of(run), runsLike(job).stream()).limit(RUNS_KEPT).toList();
    PMap<String, List<Run>> more = recent.plus(kindOf(job), runs);
    return more.size() < NAMES_KEPT
        ? new MemoryEstimates(more, older)
        : new MemoryEstimates(HashTreePMap.empty(), more);
  }

  /** With those estimates for the names that these lack. */
  public MemoryEstimates orElse(MemoryEstimates earlier) {
    return new MemoryEstimates(recent, earlier.recent.plusAll(older));
  }

  private static long number(String attribute, ClassAd job) {
    return (long) Evaluator.attribute(attribute, job, ClassAd.EMPTY, 0).number().orElse(0);
  }

  private List<Run> runsLike(ClassAd job) {
    String kind = kindOf(job);
    return recent.getOrDefault(kind, older.getOrDefault(kind, List.of()));
  }

  /** The highest peak of the earlier jobs, or 0. */
  public long peak(ClassAd job) {
    return runsLike(job).stream().mapToLong(Run::peak).max().orElse(0);
  }

  /** The peak to plan with. The first job of its name gets a guess, from its slot's memory. */
  public long expectedPeak(ClassAd job, long slotMemory) {
    long peak = peak(job);
    return peak > 0 ? peak : slotMemory / 4;
  }

  /** What to book for a job that has run so long, even if it uses less so far. */
  public long booking(ClassAd job, MemoryRange range, long slotMemory, long seconds) {
    List<Run> runs = runsLike(job);
    if (runs.isEmpty()) {
      long guess = Math.max(LEAST_GUESS, Math.min(range.max() / 3, slotMemory / 8));
      return seconds < GUESS_SECONDS ? range.clamp(guess) : range.ample(0);
    }
    if (seconds > OUTLIER_TIMES * mean(runs, Run::seconds)) {
      return range.ample(0);
    }
    long average = mean(runs, Run::average);
    long generous = Math.min(range.ample(mean(runs, Run::peak)), average * 7 / 5);
    return Math.max(range.ample(average), generous);
  }

  private static long mean(List<Run> runs, ToLongFunction<Run> figure) {
    return runs.stream().mapToLong(figure).sum() / runs.size();
  }
}
