package allot.core.schedule;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.job.Origin;
import allot.core.job.Preemptible;
import allot.core.quota.Group;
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
    Machine machine,
    JobSignature signature,
    TreePMap<Long, Waiting> byNumber,
    TreePMap<String, Line> byKind,
    TreePSet<Long> suspended,
    Census census) {
  static final Comparator<Waiting> OLDEST =
      (one, other) ->
          one.place() != other.place()
              ? Long.compare(one.place(), other.place())
              : one.priority() != other.priority()
                  ? Long.compare(other.priority(), one.priority())
                  : Long.compare(one.job().number(), other.job().number());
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

  /** What the jobs of a line have in common. */
  record Traits(
      String owner,
      String group,
      boolean nice,
      boolean nested,
      boolean preemptible,
      Demand demand) {
    static Traits of(Job job, Machine machine) {
      String group = Membership.groupOf(job.ad()).orElse("");
      // Shared, so that a pass over many lines does not fetch each one's copy from memory.
      return new Traits(
          JobAds.owner(job.ad()).intern(),
          group.intern(),
          group.equals(Group.NICE) || Membership.isNice(job.ad()),
          job.origin() instanceof Origin.InsideJob,
          Preemptible.is(job),
          new Demand(job.ad(), machine));
    }
  }

  /**
   * Jobs of one kind, and so of one user, group and origin. It is never empty.
   *
   * @param oldest the first by age, kept at hand since a pass reads that of every line
   */
  record Line(
      String kind,
      Traits traits,
      Waiting oldest,
      TreePSet<Waiting> byAge,
      TreePSet<Waiting> byLimit) {
    static Line of(Waiting job, Traits traits) {
      return new Line(
          job.kind(),
          traits,
          job,
          TreePSet.singleton(OLDEST, job),
          TreePSet.singleton(SHORTEST, job));
    }

    Line with(Waiting job) {
      TreePSet<Waiting> more = byAge.plus(job);
      return new Line(kind, traits, more.first(), more, byLimit.plus(job));
    }

    /** Null if that was its only job. */
    @Nullable Line without(Waiting job) {
      TreePSet<Waiting> rest = byAge.minus(job);
      return rest.isEmpty() ? null : new Line(kind, traits, rest.first(), rest, byLimit.minus(job));
    }

    String owner() {
      return traits.owner();
    }

    boolean isNested() {
      return traits.nested();
    }

    boolean isPreemptible() {
      return traits.preemptible();
    }
  }

  /**
   * How many jobs in the lines are of the rarer sorts, so that no pass has to look for them.
   *
   * @param prioritized by user, those that have been given a priority
   */
  record Census(int nested, int preemptible, TreePMap<String, Integer> prioritized) {
    static final Census NONE = new Census(0, 0, TreePMap.empty());

    /** After a job has joined a line (1) or left it (-1). */
    Census plus(int sign, Line line, Waiting job) {
      TreePMap<String, Integer> users = prioritized;
      if (job.priority() != 0) {
        int count = users.getOrDefault(line.owner(), 0) + sign;
        users = count == 0 ? users.minus(line.owner()) : users.plus(line.owner(), count);
      }
      return new Census(
          nested + (line.isNested() ? sign : 0),
          preemptible + (line.isPreemptible() ? sign : 0),
          users);
    }
  }

  static Backlog empty(Machine machine) {
    return new Backlog(
        machine,
        JobSignature.on(machine),
        TreePMap.empty(),
        TreePMap.empty(),
        TreePSet.empty(),
        Census.NONE);
  }

  /** The same jobs, sorted again if the new policy looks at other attributes or sizes. */
  Backlog on(Machine other) {
    Backlog sorted = empty(other);
    if (sorted.signature.equals(signature) && Demand.isTheSameOn(machine, other)) {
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
    Waiting waiting = new Waiting(job, line == null ? kind : line.kind());
    TreePMap<Long, Waiting> more = byNumber.plus(job.number(), waiting);
    if (suspend) {
      return new Backlog(machine, signature, more, byKind, suspended.plus(job.number()), census);
    }
    line = line == null ? Line.of(waiting, Traits.of(job, machine)) : line.with(waiting);
    TreePMap<String, Line> lines = byKind.plus(line.kind(), line);
    return new Backlog(machine, signature, more, lines, suspended, census.plus(1, line, waiting));
  }

  Backlog without(long job) {
    Waiting waiting = byNumber.get(job);
    if (waiting == null) {
      return this;
    }
    TreePMap<Long, Waiting> fewer = byNumber.minus(job);
    if (isSuspended(job)) {
      return new Backlog(machine, signature, fewer, byKind, suspended.minus(job), census);
    }
    Line line = lineOf(waiting);
    Line rest = line.without(waiting);
    TreePMap<String, Line> left =
        rest == null ? byKind.minus(line.kind()) : byKind.plus(line.kind(), rest);
    return new Backlog(machine, signature, fewer, left, suspended, census.plus(-1, line, waiting));
  }

  /** With the lines of ordinary jobs only, so that no other job is tried. */
  Backlog withoutPreemptible() {
    List<String> kinds = lines().stream().filter(Line::isPreemptible).map(Line::kind).toList();
    return new Backlog(machine, signature, byNumber, byKind.minusAll(kinds), suspended, census);
  }

  boolean hasPreemptible() {
    return census.preemptible() > 0;
  }

  boolean hasNested() {
    return census.nested() > 0;
  }

  boolean hasPriorities(String user) {
    return census.prioritized().containsKey(user);
  }

  Collection<Line> lines() {
    return byKind.values();
  }

  @Nullable Line line(String kind) {
    return byKind.get(kind);
  }

  /** The line of a job that is in one. */
  Line lineOf(Waiting job) {
    return Objects.requireNonNull(byKind.get(job.kind()));
  }

  Waiting waiting(long number) {
    return Objects.requireNonNull(byNumber.get(number));
  }

  Job job(long number) {
    return waiting(number).job();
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
