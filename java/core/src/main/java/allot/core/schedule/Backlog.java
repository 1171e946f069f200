package allot.core.schedule;

import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.job.Origin;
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

/** The waiting jobs, in lines of those that are alike. Every change gives a new backlog. */
public final class Backlog {
  static final Comparator<Waiting> OLDEST = Comparator.comparingLong(each -> each.job().number());
  static final Comparator<Waiting> SHORTEST =
      Comparator.comparingLong(Waiting::limit).thenComparing(OLDEST);

  /** A job, and what its place depends on. */
  record Waiting(Job job, String kind, long since, long limit) {}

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
  }

  private final JobSignature signature;
  private final TreePMap<Long, Waiting> jobs;
  private final TreePMap<String, Line> lines;

  /** Jobs whose processes are stopped. They stand in no line, and so are never tried. */
  private final TreePSet<Long> suspended;

  private Backlog(
      JobSignature signature,
      TreePMap<Long, Waiting> jobs,
      TreePMap<String, Line> lines,
      TreePSet<Long> suspended) {
    this.signature = signature;
    this.jobs = jobs;
    this.lines = lines;
    this.suspended = suspended;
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
    for (Waiting each : jobs.values()) {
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
    Line line = lines.get(kind);
    if (line == null) {
      line =
          new Line(
              kind,
              JobAds.owner(job.ad()),
              Membership.groupOf(job.ad()).orElse(""),
              TreePSet.empty(OLDEST),
              TreePSet.empty(SHORTEST));
    }
    Waiting waiting =
        new Waiting(job, line.kind(), JobAds.queuedAt(job.ad()), EndTimes.limitOf(job));
    TreePMap<Long, Waiting> more = jobs.plus(job.number(), waiting);
    return suspend
        ? new Backlog(signature, more, lines, suspended.plus(job.number()))
        : new Backlog(signature, more, lines.plus(line.kind(), line.with(waiting)), suspended);
  }

  Backlog without(long job) {
    Waiting waiting = jobs.get(job);
    if (waiting == null) {
      return this;
    }
    if (isSuspended(job)) {
      return new Backlog(signature, jobs.minus(job), lines, suspended.minus(job));
    }
    Line line = Objects.requireNonNull(lines.get(waiting.kind())).without(waiting);
    return new Backlog(
        signature,
        jobs.minus(job),
        line.byAge().isEmpty() ? lines.minus(line.kind()) : lines.plus(line.kind(), line),
        suspended);
  }

  Collection<Line> lines() {
    return lines.values();
  }

  @Nullable Line line(String kind) {
    return lines.get(kind);
  }

  Job job(long number) {
    return Objects.requireNonNull(jobs.get(number)).job();
  }

  public boolean isSuspended(long job) {
    return suspended.contains(job);
  }

  public Set<Long> numbers() {
    return jobs.keySet();
  }

  public Set<Long> suspended() {
    return suspended;
  }

  public boolean has(long job) {
    return jobs.containsKey(job);
  }

  public boolean isEmpty() {
    return jobs.isEmpty();
  }

  public int size() {
    return jobs.size();
  }

  /** In the order of their numbers. */
  public List<Job> jobs() {
    return jobs.values().stream().map(Waiting::job).toList();
  }
}
