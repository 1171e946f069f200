package allot.agent.engine;

import allot.agent.protocol.Message;
import allot.agent.state.JobFiles;
import allot.agent.state.JobRecord;
import allot.classad.ClassAd;
import allot.core.htcondor.JobFacts;
import allot.core.htcondor.ReassignedIds;
import allot.core.job.Job;
import allot.core.machine.CustomResource;
import allot.core.slot.Features;
import allot.core.slot.JobEnvironment;
import allot.core.slot.Machine;
import allot.core.slot.SlotAds;
import allot.linux.enforce.Level;
import allot.linux.scratch.SandboxDirectory;
import allot.linux.scratch.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * What a job is told: its environment, and the files that this points to. Any thread may use it.
 *
 * @param inheritsScratch whether the job around this one has a scratch directory
 */
record LaunchEnvironment(
    Services services, Machine machine, JobRecord.Grant grant, boolean inheritsScratch) {
  /** Writes the files, in place of any that an earlier try left. */
  JobFiles write(boolean again) throws IOException {
    JobFiles files = services.files();
    if (again) {
      files.remove(grant.claim().job().number());
    }
    files.write(grant.claim().job().number(), jobAd(), slotAd(), features());
    return files;
  }

  /** Brings a running job's files up to date. */
  void rewrite() throws IOException {
    services.files().rewrite(grant.claim().job().number(), jobAd(), slotAd(), features());
  }

  private ClassAd jobAd() {
    return grant.claim().jobAd(machine.host().hostname()).build();
  }

  private ClassAd slotAd() {
    return SlotAds.claimed(machine, grant.claim()).build();
  }

  private Map<String, Long> features() {
    OptionalLong secondsLeft =
        grant.deadline().isPresent()
            ? OptionalLong.of(Math.max(0, grant.deadline().getAsLong() - grant.grantedAt()) / 1000)
            : OptionalLong.empty();
    return Features.ofJob(machine, grant.claim(), scratch() != null, secondsLeft);
  }

  Message go(boolean filtered) {
    boolean hasCpusets = services.enforcer().capabilities().cpus() == Level.KERNEL;
    JobEnvironment environment =
        JobEnvironment.of(
            machine, grant.claim(), paths(), hasCpusets && grant.cgroup() != null, filtered);
    Message go =
        new Message("go")
            .add("job", grant.claim().job().number())
            .add("exit_directory", services.exits().directory().toString())
            .addAll("unset_prefix", environment.unsetPrefixes())
            .addAll("unset", environment.unset())
            .add("rss_limit", grant.claim().share().amounts().memoryMib() << 20);
    addAssignments(go, "set", environment.set());
    addAssignments(go, "cap", environment.hints().capped());
    addAssignments(go, "unset_above", environment.hints().unsetAbove());
    addAssignments(go, "raise", environment.hints().raised());
    addAssignments(go, "default", environment.hints().defaults());
    addAssignments(go, "rename", environment.hints().renamed());
    addAssignments(go, "prepend", environment.hints().prepended());
    ClassAd ad = grant.claim().job().ad();
    List<CustomResource> resources = machine.layout().resources();
    addAssignments(
        go, "override", ReassignedIds.variables(resources, grant.claim(), environment.set()));
    String scratch = scratch();
    if (scratch == null) {
      JobFacts.text(JobFacts.SANDBOX, ad)
          .ifPresent(box -> go.add("set", "_CONDOR_SCRATCH_DIR=" + box));
    } else if (JobFacts.hasTaskDirectory(ad)) {
      go.add("make_directory", scratch);
    }
    return go;
  }

  private @Nullable String scratch() {
    Job job = grant.claim().job();
    if (grant.scratch() != null) {
      return new Scratch(Path.of(grant.scratch())).directory().toString();
    }
    String sandbox = JobFacts.text(JobFacts.SANDBOX, job.ad()).orElse(null);
    if (JobFacts.hasTaskDirectory(job.ad())) {
      return sandbox + "/" + SandboxDirectory.name(job.number());
    }
    return JobFacts.isHtcondorJob(job.ad()) ? sandbox : null;
  }

  private static void addAssignments(Message go, String key, Map<String, ?> variables) {
    variables.forEach((name, value) -> go.add(key, name + "=" + value));
  }

  private JobEnvironment.Paths paths() {
    JobFiles files = services.files();
    long number = grant.claim().job().number();
    return new JobEnvironment.Paths(
        files.machineAd(number),
        files.jobAd(number),
        files.features(number),
        files.machineFeatures(),
        grant.cgroup() == null ? null : grant.cgroup().directory(),
        scratch(),
        inheritsScratch);
  }
}
