package allot.linux.host;

import allot.core.knob.Variable;
import allot.core.machine.Host;
import allot.core.resource.Amounts;
import allot.linux.process.Processes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What an engine told one of its processes that it has, where the kernel may not show it. A caller
 * can change its variables, so these may only narrow what it gets. No file that they name is
 * opened.
 *
 * @param limits only the resources that were stated
 * @param step of a Slurm job, since the figures are then that step's
 */
public record StatedGrant(Amounts limits, List<String> gpus, Optional<String> step) {
  private static final List<String> VARIABLES =
      List.of(
          Variable.SLURM_CPUS_ON_NODE.key(),
          Variable.SLURM_MEM_PER_NODE.key(),
          Variable.SLURM_MEM_PER_CPU.key(),
          Variable.SLURM_GPUS_ON_NODE.key(),
          Variable.CUDA_VISIBLE_DEVICES.key());

  public static StatedGrant of(int pid) {
    Map<String, String> all = Processes.environment(pid);
    Map<String, String> stated = new HashMap<>(all);
    stated.keySet().retainAll(VARIABLES);
    Findings findings = new Findings();
    List<String> gpus = EngineBounds.read(stated, findings).orElse(List.of());
    Amounts limits = Amounts.NONE;
    for (Host.Bound bound : findings.bounds()) {
      long least = Host.smallest(findings.bounds(), bound.resource()).orElse(0);
      limits = limits.with(bound.resource(), least);
    }
    return new StatedGrant(
        limits,
        gpus,
        Optional.ofNullable(all.get(Variable.SLURM_STEP_ID.key()))
            .filter(step -> Findings.wholeNumber(step).isPresent()));
  }
}
