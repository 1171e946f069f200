package allot.linux.enforce;

import java.util.Optional;

/**
 * What the kernel recorded of a job that is gone. Kills that the agent ordered do not show here.
 *
 * @param oomKilled a process of the job's own, not of a sub-slot, was killed for memory
 * @param ownLimitHit its own memory limit ran out
 * @param enclosingLimitHit if it was killed without that, the cgroup above it whose limit ran out,
 *     relative to the root; empty if it was one outside the tree, or the machine's memory
 * @param processLimitHit it was refused a fork
 */
public record FinalUsage(
    Usage usage,
    boolean oomKilled,
    boolean ownLimitHit,
    Optional<String> enclosingLimitHit,
    boolean processLimitHit) {}
