package allot.core.machine;

import allot.core.resource.Amounts;
import allot.core.resource.Quantities;
import java.util.ArrayList;
import java.util.List;

/**
 * The machine's resources, and their division into slots.
 *
 * @param oversubscribed whether NUM_CPUS is above the host's, so that slots must share the CPUs
 * @param resources in order of name
 */
public record Layout(
    Amounts totals,
    long swapKib,
    boolean oversubscribed,
    List<CustomResource> resources,
    List<SlotSpec> slots) {

  public Layout {
    resources = List.copyOf(resources);
    slots = List.copyOf(slots);
  }

  /** The resources that are GPUs, under either name. */
  public List<CustomResource> gpus() {
    List<CustomResource> gpus = new ArrayList<>(resources);
    gpus.removeIf(resource -> !Quantities.isGpu(resource.name()));
    return gpus;
  }
}
