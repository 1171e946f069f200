package allot.core.resource;

import java.util.List;

/** Compares the names that HTCondor and CUDA give to cards. */
public final class Gpus {
  private Gpus() {}

  /** Those of the ids that are in a list such as CUDA_VISIBLE_DEVICES. */
  public static List<String> among(List<String> ids, List<String> visible) {
    return ids.stream()
        .filter(id -> visible.stream().anyMatch(name -> isSameCard(id, name)))
        .toList();
  }

  /** HTCondor writes index 0 as CUDA0, and shortens UUIDs. */
  private static boolean isSameCard(String id, String name) {
    return id.equals(name)
        || id.equals("CUDA" + name)
        || (id.startsWith("GPU-") && (name.startsWith(id) || id.startsWith(name)));
  }
}
