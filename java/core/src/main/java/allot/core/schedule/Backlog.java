package allot.core.schedule;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.job.Origin;
import allot.core.job.Preemptible;
import allot.core.quota.Membership;
import allot.core.slot.Machine;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.pcollections.TreePMap;
import org.pcollections.TreePSet;

/**
 * The waiting jobs, in one line for each {@link JobSignature} kind. Every change gives a new
 * backlog.
 *
 * @param suspended jobs whose processes are stopped; they are in no line, and so are never tried
 */
public record Backlog(
    JobSignature signature,
    TreePMap<Long, Waiting> byNumber,
    TreePMap<String, Line> byKind,
    TreePSet<Long> suspended) {
  static final Comparator<Waiting> OLDEST =
      Comparator.comparingLong(Waiting::place)
          .thenComparingLong(each -> -each.priority())
          .thenComparingLong(each -> each.job().number());
  static final Comparator<Waiting> SHORTEST =
      Comparator.comparingLong(Waiting::limit).thenComparing(OLDEST);

  /** A job, and what its place depends on. */
  record Waiting(Job job, String kind, long since, long limit, long place, long priority) {
    Waiting(Job job, String kind) {
      this(
          job,
          kind,
          number(job, JobAds.ELIGIBLE_DATE, JobAds.queuedAt(job.ad())),
          EndTimes.limitOf(job),
          number(job, JobAds.QUEUE_PLACE, job.number()),
          number(job, "JobPrio", 0));
    }

    private static long number(Job job, String attribute, long otherwise) {
      return (long)
          Evaluator.attribute(attribute, job.ad(), ClassAd.EMPTY, 0)
              .number()
              .orElse((double) otherwise);
    }
  }

  /** Jobs of one kind, and so of one user, group and origin. It is never empty. */
  record Line(
      String kind, String owner, String group, TreePSet<Waiting> byAge, TreePSet<Waiting> byLimit) {
    Line with(Waiting job) {
      return new Line(kind, owner, group, byAge.plus(job), byLimit.plus(job));
    }

    Line without(Waiting job) {
      return new Line(kind, owner, group, byAge.minus(job), byLimit.minus(job));
    }

    Waiting oldest() {
      return byAge.first();
    }

    boolean isNested() {
      return oldest().job().origin() instanceof Origin.InsideJob;
    }

    boolean isPreemptible() {
      return Preemptible.is(oldest().job());
    }
  }

  static Backlog empty(Machine machine) {
    return new Backlog(
        JobSignature.on(machine), TreePMap.empty(), TreePMap.empty(), TreePSet.empty());
  }

  /** The same jobs, sorted again if the new policy looks at other attributes. */
  Backlog on(Machine machine) {
    Backlog sorted = empty(machine);
    if (sorted.signature.equals(signature)) {
      return this;
    }
    for (Waiting each : byNumber.values()) {
      sorted = sorted.adding(each.job(), isSuspended(each.job().number()));
    }
    return sorted;
  }

  /** Adds a job, or replaces its ad. */
  Backlog with(Job job) {
    return without(job.number()).adding(job, isSuspended(job.number()));
  }

  Backlog suspending(long job, boolean suspend) {
    return has(job) ? without(job).adding(job(job), suspend) : this;
  }

  private Backlog adding(Job job, boolean suspend) {
    String kind = signature.kindOf(job);
    Line line = byKind.get(kind);
    if (line == null) {
      String owner = JobAds.owner(job.ad());
      String group = Membership.groupOf(job.ad()).orElse("");
      line = new Line(kind, owner, group, TreePSet.empty(OLDEST), TreePSet.empty(SHORTEST));
    }
    Waiting waiting = new Waiting(job, line.kind());
    TreePMap<Long, Waiting> more = byNumber.plus(job.number(), waiting);
    return suspend
        ? new Backlog(signature, more, byKind, suspended.plus(job.number()))
        : new Backlog(signature, more, byKind.plus(line.kind(), line.with(waiting)), suspended);
  }

  Backlog without(long job) {
    Waiting waiting = byNumber.get(job);
    if (waiting == null) {
      return this;
    }
    if (isSuspended(job)) {
      return new Backlog(signature, byNumber.minus(job), byKind, suspended.minus(job));
    }
    Line line = Objects.requireNonNull(byKind.get(waiting.kind())).without(waiting);
    TreePMap<String, Line> left =
        line.byAge().isEmpty() ? byKind.minus(line.kind()) : byKind.plus(line.kind(), line);
    return new Backlog(signature, byNumber.minus(job), left, suspended);
  }

  /** With the lines of ordinary jobs only, so that no other job is tried. */
  Backlog withoutPreemptible() {
    List<String> kinds = lines().stream().filter(Line::isPreemptible).map(Line::kind).toList();
    return new Backlog(signature, byNumber, byKind.minusAll(kinds), suspended);
  }

  boolean hasPreemptible() {
    return lines().stream().anyMatch(Line::isPreemptible);
  }

  Collection<Line> lines() {
    return byKind.values();
  }

  @Nullable Line line(String kind) {
    return byKind.get(kind);
  }

  Job job(long number) {
    return Objects.requireNonNull(byNumber.get(number)).job();
  }

  public boolean isSuspended(long job) {
    return suspended.contains(job);
  }

  public Set<Long> numbers() {
    return byNumber.keySet();
  }

  public boolean has(long job) {
    return byNumber.containsKey(job);
  }

  public boolean isEmpty() {
    return byNumber.isEmpty();
  }

  public int size() {
    return byNumber.size();
  }

  /** In the order of their numbers. */
  public List<Job> jobs() {
    return byNumber.values().stream().map(Waiting::job).toList();
  }
}
