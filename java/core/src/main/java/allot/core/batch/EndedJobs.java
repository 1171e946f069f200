package allot.core.batch;

import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.job.JobSelector;
import allot.core.job.Privacy.Viewer;
import java.util.stream.Stream;

/** The submitted jobs that have ended and that the queue remembers, in the history or not. */
public final class EndedJobs {
  private EndedJobs() {}

  public static Stream<ClassAd> ads(BatchTable table, JobSelector wanted, Viewer viewer, long now)
      throws InputException {
    BatchAds ads = new BatchAds();
    return Selection.of(table.all(), wanted, viewer, now).stream()
        .filter(Segment::hasEnded)
        .map(jobs -> viewer.view(ads.of(jobs).put("CompletionDate", jobs.date()).build()));
  }
}
