package allot.core.batch;

import static java.util.stream.Collectors.joining;

import allot.classad.Expr;
import allot.core.InputException;
import allot.core.job.JobSelector;
import allot.core.job.JobSelector.Range;
import allot.core.job.Privacy.Viewer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.pcollections.TreePMap;

/** Finds the submitted jobs that JOBS means. */
public final class Selection {
  private static final Range EVERY = new Range(0, Long.MAX_VALUE - 1);

  /** The attributes in which the jobs of one segment differ, and what can reach them unnamed. */
  private static final Pattern BY_JOB = Pattern.compile("(?i)clusterid|arrayindex|eval|\\[");

  private static final long MOST_TESTED_SINGLY = 10_000_000;
  private static final int MOST_PARTS = 500_000;

  private Selection() {}

  /** Those of an index of the table, in order, and cut down to the jobs that match. */
  public static List<Segment> of(
      TreePMap<Long, Segment> index, JobSelector selector, Viewer viewer, long now)
      throws InputException {
    BatchAds ads = new BatchAds();
    Predicate<Segment> matches =
        jobs -> selector.matchesApartFromNumber(viewer.view(ads.of(jobs).build()), now);
    boolean byNumber = selector.isByNumber();
    boolean byJob =
        BY_JOB
            .matcher(selector.constraints().stream().map(Expr::toString).collect(joining()))
            .find();
    List<Segment> found = new ArrayList<>();
    long tested = 0;
    for (Range range : selector.ranges().isEmpty() ? List.of(EVERY) : selector.ranges()) {
      for (Segment segment : BatchTable.within(index, range)) {
        if (byJob) {
          tested += segment.count();
          if (tested > MOST_TESTED_SINGLY) {
            throw new InputException(
                "this constraint must be tested on each of over "
                    + MOST_TESTED_SINGLY
                    + " jobs; also give their numbers");
          }
          addMatching(segment, matches, found);
        } else if (byNumber || matches.test(segment)) {
          found.add(segment);
        }
      }
    }
    return found;
  }

  private static void addMatching(Segment jobs, Predicate<Segment> matches, List<Segment> found)
      throws InputException {
    long from = jobs.first();
    for (long job = from; job <= jobs.last() + 1; job++) {
      if (job > jobs.last() || !matches.test(jobs.part(job, job))) {
        if (from < job) {
          found.add(jobs.part(from, job - 1));
        }
        if (found.size() > MOST_PARTS) {
          throw new InputException(
              "this constraint picks over "
                  + MOST_PARTS
                  + " separate ranges of jobs; also give their numbers");
        }
        from = job + 1;
      }
    }
  }
}
