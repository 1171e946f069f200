package allot.core.machine;

import allot.core.ByName;
import allot.core.resource.Amounts;
import java.util.List;
import java.util.Map;

/**
 * One of the slots that the machine starts with.
 *
 * @param id counted from 1
 * @param type 0 where the configuration gives no slot types
 * @param amounts Cpus, Memory, Disk and every custom resource
 * @param ids by resource name, for each resource that has ids
 */
public record SlotSpec(
    int id,
    int type,
    boolean partitionable,
    Amounts amounts,
    Map<String, List<String>> ids,
    SlotPolicy policy) {

  public SlotSpec {
    ids = ByName.copyOf(ids);
  }
}
