package allot.core.machine;

import allot.core.topology.CpuSet;

/**
 * What all logins together may use outside allot, and jobs are not offered.
 *
 * @param cpus empty if their CPUs are not limited
 * @param memoryMib 0 if their memory is not limited
 */
public record LoginShare(CpuSet cpus, long memoryMib) {
  public boolean isUnlimited() {
    return cpus.isEmpty() && memoryMib == 0;
  }
}
