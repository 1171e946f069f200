package allot.core.htcondor;

import allot.core.config.Words;
import allot.core.knob.Variable;
import allot.core.machine.CustomResource;
import allot.core.resource.Quantities;
import allot.core.slot.Claim;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * HTCondor assigns the first ids that none of its own jobs holds, even if a local job does. Its job
 * is then given others, and must be told so in place of what HTCondor told it.
 */
public final class ReassignedIds {
  private static final String CUDA = Variable.CUDA_VISIBLE_DEVICES.key();

  private ReassignedIds() {}

  /**
   * The variables to replace.
   *
   * @param set those that allot sets for the job
   */
  public static Map<String, String> variables(
      List<CustomResource> resources, Claim claim, Map<String, String> set) {
    Map<String, String> replaced = new LinkedHashMap<>();
    for (CustomResource resource : resources) {
      List<String> granted = claim.share().idsOf(resource.name());
      List<String> assigned =
          JobFacts.text(JobFacts.ASSIGNED + resource.name(), claim.job().ad())
              .map(Words::list)
              .orElse(granted);
      if (assigned.containsAll(granted)) {
        continue;
      }
      List<String> names = new ArrayList<>(List.of(Variable.ASSIGNED_IDS.key() + resource.name()));
      resource.variables().forEach(variable -> names.add(variable.name()));
      if (Quantities.isGpu(resource.name()) && set.containsKey(CUDA)) {
        names.add(CUDA);
        replaced.put(Variable.NVIDIA_VISIBLE_DEVICES.key(), set.getOrDefault(CUDA, ""));
      }
      names.stream()
          .filter(set::containsKey)
          .forEach(name -> replaced.put(name, set.getOrDefault(name, "")));
    }
    return replaced;
  }
}
