package allot.core.slot;

import allot.core.gpu.Card;
import allot.core.job.WholeCores;
import allot.core.knob.Variable;
import allot.core.machine.CardNames;
import allot.core.machine.CustomResource;
import allot.core.resource.Amounts;
import allot.core.resource.Gpus;
import allot.core.resource.Quantities;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The changes that tell a job what it has. They are made in the order of the components. */
public record JobEnvironment(
    List<String> unsetPrefixes, List<String> unset, Map<String, String> set, SizingHints hints) {

  public static final String JOB_AD = Variable.JOB_AD.key();

  private static final String ASSIGNED = Variable.ASSIGNED_IDS.key();
  private static final String RESOURCE_KNOB = Variable.CONDOR_RESOURCE.key();
  private static final String VISIBLE_GPUS = Variable.CUDA_VISIBLE_DEVICES.key();

  private static final List<String> NOT_INHERITED =
      List.of(
          Variable.CONDOR_REQUIREMENTS.key(),
          Variable.CONDOR_SUBMIT_SPECS.key(),
          Variable.DISK.key(),
          Variable.CONDOR_DISK.key(),
          Variable.SCRATCH_DIR.key(),
          GpuEnvironment.MEMORY,
          Variable.ALLOT_CGROUP.key());

  /**
   * Where the things that a job is pointed to lie.
   *
   * @param inheritsScratch whether the caller's TMPDIR is the scratch directory of a slot
   */
  public record Paths(
      String machineAd,
      String jobAd,
      String jobFeatures,
      String machineFeatures,
      @Nullable String cgroup,
      @Nullable String scratch,
      boolean inheritsScratch) {}

  /**
   * The environment of one job.
   *
   * @param inCpuset whether the kernel keeps the job on its CPUs
   * @param filtered whether it keeps the job from the devices that it does not hold
   */
  public static JobEnvironment of(
      Machine machine, Claim claim, Paths paths, boolean inCpuset, boolean filtered) {
    Amounts amounts = claim.share().amounts();
    List<String> unset = new ArrayList<>(NOT_INHERITED);
    Map<String, String> set = new LinkedHashMap<>();
    set.put(Variable.CORES.key(), Long.toString(amounts.cpus()));
    set.put(Variable.MEMORY.key(), Long.toString(amounts.memoryMib()));
    set.put(Variable.GPUS.key(), "0");
    // These are knobs of any HTCondor that starts in the slot, which then advertises only that.
    set.put(Variable.CONDOR_NUM_CPUS.key(), Long.toString(amounts.cpus()));
    set.put(Variable.CONDOR_MEMORY.key(), Long.toString(amounts.memoryMib()));
    set.put(Variable.ALLOT_JOB.key(), Long.toString(claim.job().number()));
    set.put(Variable.ALLOT_SLOT.key(), claim.slot());
    set.put(Variable.MACHINE_AD.key(), paths.machineAd());
    set.put(JOB_AD, paths.jobAd());
    set.put(Variable.JOBFEATURES.key(), paths.jobFeatures());
    set.put(Variable.MACHINEFEATURES.key(), paths.machineFeatures());
    if (!machine.settings().logins().isUnlimited()) {
      // Over that bus, podman and tmux would have systemd move them under the limits of logins.
      set.put(Variable.DBUS_SESSION_BUS_ADDRESS.key(), "unix:path=/nonexistent");
    }
    if (paths.cgroup() != null) {
      set.put(Variable.ALLOT_CGROUP.key(), paths.cgroup());
    }
    if (paths.scratch() != null) {
      set.put(Variable.DISK.key(), Long.toString(Math.max(1, amounts.diskKib() / 1024)));
      set.put(Variable.CONDOR_DISK.key(), Long.toString(amounts.diskKib()));
      set.put(Variable.TMPDIR.key(), paths.scratch());
      set.put(Variable.SCRATCH_DIR.key(), paths.scratch());
    } else if (paths.inheritsScratch()) {
      unset.add(Variable.TMPDIR.key());
    }
    for (CustomResource resource : machine.layout().resources()) {
      for (CustomResource.Variable variable : resource.variables()) {
        unset.add(variable.name());
      }
      unset.add(RESOURCE_KNOB + resource.name());
      describe(resource, claim, set);
    }
    SizingHints hints =
        SizingHints.of(
            machine.settings().threadVariables(),
            Math.max(1, amounts.cpus() / WholeCores.cpusPerUnit(claim.job().ad())),
            inCpuset && !claim.cpusShared());
    for (CustomResource gpus : machine.layout().gpus()) {
      if (claim.share().idsOf(gpus.name()).isEmpty()) {
        continue;
      }
      GpuEnvironment cards = new GpuEnvironment(gpus, claim);
      cards
          .numbers(filtered)
          .ifPresent(
              numbers -> {
                set.put(VISIBLE_GPUS, numbers);
                set.put(Variable.CUDA_DEVICE_ORDER.key(), "PCI_BUS_ID");
              });
      if (cards.limitMib() > 0) {
        set.put(GpuEnvironment.MEMORY, Long.toString(cards.limitMib()));
      }
      if (cards.isShare()) {
        hints = cards.addTo(hints);
        // JAX refuses to start if its fraction is set under both names.
        unset.add(Variable.XLA_CLIENT_MEM_FRACTION.key());
      }
    }
    return new JobEnvironment(List.of(ASSIGNED), unset, set, hints);
  }

  private static void describe(CustomResource resource, Claim claim, Map<String, String> set) {
    List<String> ids = claim.share().idsOf(resource.name());
    long count = claim.share().amounts().get(resource.name());
    if (!ids.isEmpty()) {
      set.put(ASSIGNED + resource.name(), String.join(",", ids));
    }
    Map<String, String> configured = resource.environment(ids);
    set.putAll(configured);
    if (!Quantities.isGpu(resource.name())) {
      // HTCondor finds its cards by CUDA_VISIBLE_DEVICES.
      if (count > 0) {
        String share = ids.isEmpty() ? Long.toString(count) : String.join(",", ids);
        set.put(RESOURCE_KNOB + resource.name(), share);
      }
      return;
    }
    if (count > 0) {
      set.put(Variable.GPUS.key(), Long.toString(count));
    }
    if (count == 0 && resource.total() + resource.offline().size() > 0) {
      set.put(VISIBLE_GPUS, "");
    } else if (!ids.isEmpty()) {
      List<String> names =
          ids.stream().map(id -> cudaName(resource, CardNames.current(resource, id))).toList();
      if (!configured.containsKey(VISIBLE_GPUS) || names.stream().allMatch(Gpus::isUuid)) {
        set.put(VISIBLE_GPUS, String.join(",", names));
      }
    }
  }

  /** The full UUID where the inventory gives one, since CUDA rejects lists of short ones. */
  private static String cudaName(CustomResource resource, String id) {
    return Card.uuidOf(id, resource.properties(id))
        .orElse(id.startsWith("CUDA") ? id.substring("CUDA".length()) : id);
  }
}
