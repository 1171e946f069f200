package allot.agent.engine;

import allot.agent.protocol.Message;
import allot.agent.state.JobFiles;
import allot.agent.state.JobRecord;
import allot.core.slot.Claim;
import allot.core.slot.Features;
import allot.core.slot.JobEnvironment;
import allot.core.slot.Machine;
import allot.core.slot.SlotAds;
import allot.linux.scratch.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.OptionalLong;

/**
 * What a job is told: its environment, and the files that this points to. It holds only values, so
 * any thread may use it.
 *
 * @param inheritsScratch whether the job around this one has a scratch directory
 * @param hasCpusets whether this agent's cgroups keep jobs on their CPUs
 */
record LaunchEnvironment(
    JobFiles files,
    Machine machine,
    JobRecord.Grant grant,
    boolean inheritsScratch,
    boolean hasCpusets) {
  void writeFiles() throws IOException {
    Claim claim = grant.claim();
    OptionalLong secondsLeft =
        grant.deadline().isPresent()
            ? OptionalLong.of(Math.max(0, grant.deadline().getAsLong() - grant.grantedAt()) / 1000)
            : OptionalLong.empty();
    files.write(
        claim.job().number(),
        claim.jobAd(machine.host().hostname()).build(),
        SlotAds.claimed(machine, claim).build(),
        Features.ofJob(machine, claim, grant.scratch() != null, secondsLeft));
  }

  Message go() {
    JobEnvironment environment =
        JobEnvironment.of(machine, grant.claim(), paths(), hasCpusets && grant.cgroup() != null);
    Message go =
        new Message("go")
            .add("job", grant.claim().job().number())
            .addAll("unset_prefix", environment.unsetPrefixes())
            .addAll("unset", environment.unset())
            .add("rss_limit", grant.claim().share().amounts().memoryMib() << 20);
    addAssignments(go, "set", environment.set());
    addAssignments(go, "cap", environment.hints().capped());
    addAssignments(go, "unset_above", environment.hints().unsetAbove());
    addAssignments(go, "raise", environment.hints().raised());
    addAssignments(go, "default", environment.hints().defaults());
    return go;
  }

  private static void addAssignments(Message go, String key, Map<String, ?> variables) {
    variables.forEach((name, value) -> go.add(key, name + "=" + value));
  }

  private JobEnvironment.Paths paths() {
    long number = grant.claim().job().number();
    return new JobEnvironment.Paths(
        files.machineAd(number),
        files.jobAd(number),
        files.features(number),
        files.machineFeatures(),
        grant.cgroup() == null ? null : grant.cgroup().directory(),
        grant.scratch() == null
            ? null
            : new Scratch(Path.of(grant.scratch())).directory().toString(),
        inheritsScratch);
  }
}
