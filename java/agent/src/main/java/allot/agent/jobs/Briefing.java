package allot.agent.jobs;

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
 */
record Briefing(JobFiles files, Machine machine, JobRecord.Grant grant, boolean inheritsScratch) {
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
    JobEnvironment environment = JobEnvironment.of(machine, grant.claim(), paths());
    Message go =
        new Message("go")
            .add("job", grant.claim().job().number())
            .addAll("unset_prefix", environment.unsetPrefixes())
            .addAll("unset", environment.unset());
    for (Map.Entry<String, String> variable : environment.set().entrySet()) {
      go.add("set", variable.getKey() + "=" + variable.getValue());
    }
    for (Map.Entry<String, Long> variable : environment.capped().entrySet()) {
      go.add("cap", variable.getKey() + "=" + variable.getValue());
    }
    return go;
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
