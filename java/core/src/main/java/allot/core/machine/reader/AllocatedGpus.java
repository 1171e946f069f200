package allot.core.machine.reader;

import allot.core.machine.CustomResource;
import allot.core.machine.Host;
import allot.core.resource.Gpus;
import allot.core.resource.Quantities;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Inside someone else's allocation, the GPUs on offer are the ones that it granted. */
final class AllocatedGpus {
  private AllocatedGpus() {}

  static List<CustomResource> narrow(
      List<CustomResource> declared, Host host, DetectedGpus detected) {
    long limit = host.gpuLimit().orElse(host.gpus().map(List::size).orElse(-1));
    if (limit < 0) {
      return declared;
    }
    List<CustomResource> resources = new ArrayList<>(declared);
    resources.replaceAll(
        resource ->
            Quantities.isGpu(resource.name()) ? cut(resource, host, limit, detected) : resource);
    if (limit > 0 && declared.stream().noneMatch(resource -> Quantities.isGpu(resource.name()))) {
      List<String> ids = first(limit, host.gpus().orElse(List.of()));
      long total = ids.isEmpty() ? limit : ids.size();
      resources.add(
          new CustomResource(
              Host.GPUS, total, ids, List.of(), List.of(), Optional.empty(), Map.of(), null));
    }
    return resources;
  }

  /** A bare count in the configuration is kept as it is, as NUM_CPUS is. */
  private static CustomResource cut(
      CustomResource gpus, Host host, long limit, DetectedGpus detected) {
    if (gpus.ids().isEmpty()) {
      return gpus;
    }
    List<String> ids = new ArrayList<>(gpus.ids());
    if (host.gpus().isPresent()) {
      List<String> granted = host.gpus().get();
      List<String> named = Gpus.among(ids, granted);
      ids.removeIf(
          id ->
              !named.contains(id)
                  && granted.stream()
                      .noneMatch(name -> detected.isCalled(id, gpus.properties(id), name)));
      if (ids.isEmpty() && gpus.offline().isEmpty()) {
        // The engine spells them another way, and its names are the ones that work inside it.
        ids.addAll(granted);
      }
    }
    return gpus.withIds(first(limit, ids), gpus.offline());
  }

  private static List<String> first(long count, List<String> ids) {
    return ids.subList(0, (int) Math.min(count, ids.size()));
  }
}
