package allot.linux.enforce;

import java.util.List;

/**
 * What this agent can enforce on this machine, found by trying.
 *
 * @param processes the level of the limit on a job's number of processes
 * @param cgroups whether jobs get cgroups, even ones without controllers
 * @param reasons why anything falls short of {@link Level#KERNEL}, with the cure
 */
public record Capabilities(
    Level cpus, Level memory, Level processes, boolean cgroups, List<String> reasons) {
  public Capabilities {
    reasons = List.copyOf(reasons);
  }
}
