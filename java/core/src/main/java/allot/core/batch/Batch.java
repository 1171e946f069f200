package allot.core.batch;

import allot.core.job.JobSelector.Range;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What the jobs of one submission have in common, and what never changes. They have consecutive
 * numbers.
 *
 * @param program with {@code arguments}, for display only
 * @param after the jobs that must first succeed
 * @param afterAny the jobs that must first end
 * @param rerun whether a job starts again after a reboot or a preemption
 * @param storedBytes what it takes on the agent's disk
 */
public record Batch(
    Range numbers,
    Submitter submitter,
    String program,
    String arguments,
    Optional<Indices> array,
    List<Range> after,
    List<Range> afterAny,
    int retries,
    boolean rerun,
    long storedBytes) {
  /** Who submitted it, and when, in seconds since 1970. */
  public record Submitter(int uid, int gid, String name, long date) {}

  public long id() {
    return numbers.first();
  }

  public OptionalLong indexOf(long job) {
    return array.isEmpty() ? OptionalLong.empty() : OptionalLong.of(array.get().at(job - id()));
  }
}
