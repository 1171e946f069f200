package allot.core.machine;

import allot.core.config.Words;
import java.util.List;
import java.util.Set;

/** Tells by its name whether an attribute is the agent's, a job's or HTCondor's alone. */
public final class KnownAttributes {
  /** In slot ads, beside those named after a custom resource. Some only while a job runs. */
  private static final Set<String> AGENTS =
      names(
          """
          MyType Name Machine OpSys Arch SlotID SlotType SlotTypeID PartitionableSlot DynamicSlot
          ParentSlot SlotDepth State Activity EnteredCurrentState EnteredCurrentActivity Start
          SlotWeight MachineResources Cpus Memory Disk TotalCpus TotalMemory TotalDisk
          TotalSlotCpus TotalSlotMemory TotalSlotDisk TotalVirtualMemory DetectedCpus DetectedMemory
          LoadAvg AssignedCpus CpusShared CpuEnforcement MemoryEnforcement CgroupPath JobId
          JobStart RemoteOwner MemoryUsage CpusUsage
          GPUsUsage GPUsAverageUsage GPUsMemoryUsage GPUsMemoryInUse GPUsIdleSeconds
          CurrentTime ProcessEnforcement TotalJobRunTime
          DiskEnforcement DeviceEnforcement Draining DrainReason
          """);

  /** Those of the agent's that a slot lacks until a job runs in it. */
  private static final Set<String> WHILE_CLAIMED =
      names(
          "LoadAvg EnteredCurrentState EnteredCurrentActivity JobStart TotalJobRunTime RemoteOwner");

  private static final Set<String> JOBS =
      names(
          """
          Owner User ClusterId ProcId QDate Cmd Args JobBatchName JobStatus JobUniverse JobState
          JobStartDate JobCurrentStartDate MaxRuntime AcctGroup AcctGroupUser AccountingGroup
          ConcurrencyLimits Requirements ImageSize ResidentSetSize DiskUsage RemoteUserCpu NumPids
          MemoryFollowsUse MinMemory MemoryCeiling TotalSuspensions CumulativeSuspensionTime
          JobPrio NumJobStarts InteractiveJob
          """);

  /** What HTCondor's startd publishes and allot does not, so that policy brought over lacks it. */
  private static final Set<String> HTCONDORS =
      names(
          """
          KeyboardIdle ConsoleIdle CondorLoadAvg TotalLoadAvg TotalCondorLoadAvg CpuBusyValue
          CpuBusyTime CpuIsBusy KFlops Mips ChildCpus ChildMemory
          DaemonStartTime MonitorSelfAge NumDynamicSlots TotalSlots VirtualMemory
          CurrentRank RemoteUser TotalClaimRunTime TotalTimeUnclaimedIdle IsLocalStartd
          """);

  private KnownAttributes() {}

  private static Set<String> names(String text) {
    return Set.copyOf(Words.split(Words.upper(text)));
  }

  public static boolean isTheAgents(String name) {
    return AGENTS.contains(Words.upper(name));
  }

  public static boolean isOnlyWhileClaimed(String name) {
    return WHILE_CLAIMED.contains(Words.upper(name));
  }

  /** Whether the agent publishes this name for one of these resources. */
  public static boolean isAboutOneOf(Set<String> resources, String name) {
    for (String prefix : List.of("", "Total", "TotalSlot", "Assigned", "Available")) {
      if (Words.startsWithIgnoreCase(name, prefix)
          && resources.stream().anyMatch(name.substring(prefix.length())::equalsIgnoreCase)) {
        return true;
      }
    }
    return false;
  }

  /** Whether it is the machine's although a slot may lack it, so that no job may stand in. */
  public static boolean isNeverAJobs(String name) {
    return isOnlyWhileClaimed(name)
        || isOnlyHtcondors(name)
        || name.matches("(?i)Drain(ing|Reason)");
  }

  public static boolean isAJobs(String name) {
    return JOBS.contains(Words.upper(name)) || Words.startsWithIgnoreCase(name, "Request");
  }

  public static boolean isOnlyHtcondors(String name) {
    return HTCONDORS.contains(Words.upper(name));
  }
}
