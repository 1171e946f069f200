package allot.core.schedule;

import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.slot.Books;
import allot.core.slot.Claim;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Starts waiting jobs in their order of arrival, passing over those that cannot start yet. */
public final class Scheduler {
  /** The jobs to start, and the books once they have. */
  public record Pass(Books books, List<Claim> started) {}

  private Scheduler() {}

  public static Pass pass(Books books, Iterable<Job> queue, long now) {
    Books current = books;
    List<Claim> started = new ArrayList<>();
    Map<Origin, Admission> admissions = new HashMap<>();
    for (Job job : queue) {
      Admission admission = admissions.get(job.origin());
      if (admission == null) {
        admission = new Admission(current, job.origin(), now);
        admissions.put(job.origin(), admission);
      }
      Optional<Claim> claim = admission.claimFor(job);
      if (claim.isPresent()) {
        started.add(claim.get());
        current = current.with(claim.get());
        admissions.clear();
      }
    }
    return new Pass(current, List.copyOf(started));
  }
}
