package allot.agent.state;

import allot.core.htcondor.JobFacts;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.lifecycle.StopReason;
import allot.core.slot.Claim;
import allot.linux.process.ProcessId;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that the next agent needs to adopt a job. Moments are in milliseconds since boot,
 * which no change of the clock disturbs.
 *
 * @param queuedAt when it came; absent in the records of the first release
 * @param waitUntil when {@code --wait} runs out
 * @param waitedFor why it first had to wait
 * @param grant absent while the job waits
 * @param stop present once the agent has decided to end the job
 */
public record JobRecord(
    Requester requester,
    Job job,
    OptionalLong queuedAt,
    OptionalLong waitUntil,
    @Nullable String waitedFor,
    @Nullable Grant grant,
    @Nullable StopReason stop) {

  /**
   * Who asked.
   *
   * @param token tells one request from another that the same process makes after an exec
   * @param supervisor the waiting wrapper of {@code allot run}
   */
  public record Requester(
      String bootId,
      int uid,
      int gid,
      String token,
      ProcessId process,
      @Nullable ProcessId supervisor) {}

  /**
   * A claim, and how it is held.
   *
   * @param deadline when the job's own time limit or an enclosing job's runs out
   */
  public record Grant(
      Claim claim,
      @Nullable Cgroup cgroup,
      @Nullable String scratch,
      long maxProcesses,
      long grantedAt,
      OptionalLong deadline) {
    public Grant with(Claim other) {
      return new Grant(other, cgroup, scratch, maxProcesses, grantedAt, deadline);
    }

    /** The limit never comes down, since the processes that it allowed may be there. */
    public Grant allowing(long processes) {
      return new Grant(
          claim, cgroup, scratch, Math.max(maxProcesses, processes), grantedAt, deadline);
    }

    /**
     * With the deadline that its limit and its suspensions now give, or an earlier one around it.
     */
    public Grant dueBy(OptionalLong enclosing) {
      long start = grantedAt + claim.suspension().earlierMillis();
      LongStream own =
          JobAds.maxRuntimeSeconds(claim.job().ad()).stream().map(limit -> start + limit * 1000);
      OptionalLong due = LongStream.concat(own, enclosing.stream()).min();
      return new Grant(claim, cgroup, scratch, maxProcesses, grantedAt, due);
    }
  }

  /** A slot's directory, as a path below the agent's root. */
  public record Cgroup(String root, String path) {
    public String directory() {
      return root + "/" + path;
    }
  }

  /** The cgroup of HTCondor's that the job stays in, or that its own cgroup is below. */
  public Optional<String> htcondorCgroup() {
    Cgroup own = grant == null ? null : grant.cgroup();
    return JobFacts.text(JobFacts.CGROUP, job.ad())
        .filter(made -> own == null ? JobFacts.isHtcondorJob(job.ad()) : own.root().equals(made));
  }

  public JobRecord granted(Grant newGrant) {
    return new JobRecord(
        requester, newGrant.claim().job(), queuedAt, waitUntil, waitedFor, newGrant, stop);
  }

  public JobRecord by(Requester other) {
    return new JobRecord(other, job, queuedAt, waitUntil, waitedFor, grant, stop);
  }

  public JobRecord waiting(String reason) {
    return new JobRecord(requester, job, queuedAt, waitUntil, reason, grant, stop);
  }

  public JobRecord stopped(StopReason newStop) {
    return new JobRecord(requester, job, queuedAt, waitUntil, waitedFor, grant, newStop);
  }

  /** With another ad, in its claim too if it has one. */
  public JobRecord with(Job other) {
    return grant == null
        ? new JobRecord(requester, other, queuedAt, waitUntil, waitedFor, null, stop)
        : granted(grant.with(grant.claim().of(other)));
  }
}
