package allot.core.config;

import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * The templates that {@code use} knows. Those of an execute node give their macros the values that
 * HTCondor's give, because files go on to build on those values. The rest are accepted and empty.
 */
final class TemplateCatalog {
  static final Map<String, Map<String, Template>> CATEGORIES =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  static {
    allot();
    roles();
    slots();
    cron();
    preemption();
    desktops();
    empty(
        "SECURITY",
        "FIPS get_htcondor_idtokens Host_Based Recommended Recommended_v9_0 Recommended_v24_0"
            + " Strong User_Based With_Authentication");
    empty(
        "FEATURE",
        "Adstash AssignAccountingGroup ChildCollector DefaultCheckpointDestination Ganglia"
            + " HPC_Annex JobsHaveInstanceIDs Krb OAuth PelicanCache PelicanRetryPolicy"
            + " ScheddCronContinuous ScheddCronOneShot ScheddCronPeriodic ScheddUsermapFile"
            + " SetJobAttrFromUsermap TestingMode_Policy_Values");
    // allot measures CpusUsage itself.
    empty("POLICY", "OnlyRegisteredCheckpointDestinations Startd_Publish_CpusUsage");
  }

  private TemplateCatalog() {}

  private static void add(String category, String name, String parameters, String body) {
    CATEGORIES
        .computeIfAbsent(category, unused -> new TreeMap<>(String.CASE_INSENSITIVE_ORDER))
        .put(name, new Template(parameters, body));
  }

  private static void empty(String category, String names) {
    Words.split(names).forEach(name -> add(category, name, "", ""));
  }

  /**
   * Where a CPU has less than one quantum of memory, only unrounded requests let one job a CPU fit.
   */
  private static void allot() {
    add(
        "ALLOT",
        "Defaults",
        "",
        """
        RESERVED_MEMORY = $(DETECTED_SYSTEM_MEMORY)
        MEMORY_PER_CPU = int(TARGET.TotalSlotMemory / TARGET.TotalSlotCpus)
        JOB_DEFAULT_REQUESTMEMORY = int(max({1, MY.RequestCpus}) * \\
          ($(MEMORY_PER_CPU) < $(DETECTED_MEMORY_QUANTUM) ? max({1, $(MEMORY_PER_CPU)}) : \\
          $(MEMORY_PER_CPU) / $(DETECTED_MEMORY_QUANTUM) * $(DETECTED_MEMORY_QUANTUM)))
        MODIFY_REQUEST_EXPR_REQUESTMEMORY = \\
          quantize(RequestMemory, {($(MEMORY_PER_CPU) < 128) =?= true ? 1 : 128})
        """);
  }

  private static void roles() {
    Map.of("Execute", "STARTD", "Submit", "SCHEDD", "CentralManager", "COLLECTOR NEGOTIATOR")
        .forEach(
            (role, daemons) -> add("ROLE", role, "", "DAEMON_LIST = $(DAEMON_LIST) " + daemons));
    add("ROLE", "get_htcondor_execute", "", "use ROLE : Execute");
    add("ROLE", "get_htcondor_submit", "", "use ROLE : Submit");
    add("ROLE", "get_htcondor_central_manager", "", "use ROLE : CentralManager");
    add(
        "ROLE",
        "Personal",
        "",
        """
        DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR STARTD SCHEDD
        CONDOR_HOST = 127.0.0.1
        COLLECTOR_HOST = $(CONDOR_HOST):0
        RunBenchmarks = 0
        """);
    add(
        "FEATURE",
        "Remote_Runtime_Config",
        "names...=",
        """
        SETTABLE_ATTRS_CONFIG = $(SETTABLE_ATTRS_CONFIG) <names>
        ENABLE_RUNTIME_CONFIG = True
        """);
    add(
        "FEATURE",
        "Remote_Config",
        "names...=",
        """
        use FEATURE : Remote_Runtime_Config(<names>)
        ENABLE_PERSISTENT_CONFIG = True
        PERSISTENT_CONFIG_DIR = $(SPOOL)
        """);
  }

  private static void slots() {
    String type =
        """
        SLOT_TYPE_<type> = <spec>
        NUM_SLOTS_TYPE_<type> = %s
        SLOT_TYPE_<type>_PARTITIONABLE = %s
        """;
    add("FEATURE", "PartitionableSlot", "type=1, spec...=100%", type.formatted("1", "true"));
    add(
        "FEATURE",
        "StaticSlots",
        "type=1, count=$(NUM_CPUS), spec...=",
        type.formatted("<count>", "false"));
    add(
        "FEATURE",
        "GPUs",
        "options=",
        """
        MACHINE_RESOURCE_INVENTORY_GPUs = \\
          $(LIBEXEC)/condor_gpu_discovery <options> -properties $(GPU_DISCOVERY_EXTRA)
        ENVIRONMENT_VALUE_FOR_UnAssignedGPUs = 10000
        ENVIRONMENT_FOR_AssignedGPUs = GPU_DEVICE_ORDINAL=/(CUDA|OCL)//  CUDA_VISIBLE_DEVICES=/CUDA//
        use FEATURE : GPUsMonitor
        """);
    add(
        "FEATURE",
        "GPUsMonitor",
        "",
        """
        use FEATURE : Monitor(GPUs, WaitForExit, 300, $(LIBEXEC)/condor_gpu_utilization, \\
          SUM:GPUs, PEAK:GPUsMemory)
        """);
  }

  private static void cron() {
    cron("Periodic", "Periodic", "period, ", "<table>_<name>_PERIOD = <period>");
    cron("Continuous", "WaitForExit", "", "<table>_<name>_PERIOD = 0");
    cron(
        "OneShot",
        "OneShot",
        "",
        "<table>_<name>_RECONFIG_RERUN = true\n<table>_<name>_KILL = true");
    add(
        "FEATURE",
        "Monitor",
        "name, mode, period, executable, metrics...",
        """
        use FEATURE : StartdCronPeriodic(<name>_MONITOR, <period>, <executable>)
        STARTD_CRON_<name>_MONITOR_METRICS = <metrics>
        STARTD_CRON_<name>_MONITOR_MODE = <mode>
        """);
    for (String cloud : new String[] {"AWS", "Google"}) {
      add(
          "FEATURE",
          "CommonCloudAttributes" + cloud,
          "arguments...=",
          "STARTD_CRON_cloud_PREFIX = Cloud\n"
              + "use FEATURE : StartdCronOneShot(cloud, $(LIBEXEC)/common-cloud-attributes-"
              + cloud.toLowerCase(Locale.ROOT)
              + ".py, <arguments>)");
    }
  }

  private static void cron(String kind, String mode, String period, String extra) {
    String body =
        """
        <table>_<name>_EXECUTABLE = <executable>
        <table>_<name>_ARGS = <arguments>
        <table>_JOBLIST = $(<table>_JOBLIST) <name>
        <table>_<name>_MODE =\
        """
            + mode
            + "\n"
            + extra;
    String parameters = "name, " + period + "executable, arguments=";
    add("FEATURE", kind + "CronHook", "table, " + parameters, body);
    add("FEATURE", "StartdCron" + kind, parameters, body.replace("<table>", "STARTD_CRON"));
  }

  private static void preemption() {
    add(
        "POLICY",
        "Always_Run_Jobs",
        "",
        """
        START = True
        PREEMPT = False
        MaxJobRetirementTime = 2147483647
        CLAIM_WORKLIFE = 1200
        PREEMPTION_REQUIREMENTS = False
        NEGOTIATOR_CONSIDER_PREEMPTION = False
        """
            + DesktopTemplates.NEVER_SUSPEND);
    add(
        "POLICY",
        "Limit_Job_Runtimes",
        "seconds=24*3600",
        """
        MAX_JOB_RUNTIME = <seconds>
        PREEMPT = (Activity == "Busy") && ((time() - EnteredCurrentActivity) > $(MAX_JOB_RUNTIME))
        MaxJobRetirementTime = $(MAX_JOB_RUNTIME)+120
        """);
    add(
        "POLICY",
        "Preempt_If",
        "macro",
        """
        PREEMPT = $(<macro>) || $(PREEMPT:False)
        WANT_SUSPEND = $(<macro>) =!= true && $(WANT_SUSPEND:true)
        MaxJobRetirementTime = ifthenelse($(<macro>),-1,$(MaxJobRetirementTime:0))
        """);
    add(
        "POLICY",
        "Want_Hold_If",
        "macro, subcode, reason...",
        """
        use POLICY : Preempt_If(<macro>)
        WANT_HOLD_REASON = ifThenElse($(<macro>), "<reason>", $(WANT_HOLD_REASON:UNDEFINED))
        WANT_HOLD_SUBCODE = ifThenElse($(<macro>), <subcode> , $(WANT_HOLD_SUBCODE:UNDEFINED))
        if !defined WANT_HOLD
          WANT_HOLD = (JobUniverse != 1 && $(<macro>))
        else
          WANT_HOLD = (JobUniverse != 1 && $(<macro>)) || $(WANT_HOLD)
        endif
        """);
    String overUse = "(JobUniverse != 13 && <r>Usage =!= UNDEFINED && <r>Usage > <r>)";
    exceeded("Cpus", "CPU_EXCEEDED", 101, "(CpusUsage > Cpus + 0.8)");
    exceeded("Memory", "MEMORY_EXCEEDED", 102, overUse.replace("<r>", "Memory"));
    exceeded("Disk", "DISK_EXCEEDED", 104, overUse.replace("<r>", "Disk"));
    String tooLong =
        """
        MAX_JOB_RUNTIME = <seconds>
        <m> = (JobState == "Running") && ((time() - JobCurrentStartDate) > $(MAX_JOB_RUNTIME))
        """;
    add(
        "POLICY",
        "Preempt_If_Runtime_Exceeds",
        "seconds=24*3600",
        (tooLong + "use POLICY : Preempt_If(<m>)").replace("<m>", "PREEMPT_RUNTIME_EXCEEDS"));
    add(
        "POLICY",
        "Hold_If_Runtime_Exceeds",
        "seconds=24*3600",
        (tooLong
                + hold("<m>", "RUNTIME_EXCEEDS", 103, "it ran for over $(MAX_JOB_RUNTIME) seconds"))
            .replace("<m>", "HOLD_RUNTIME_EXCEEDS"));
  }

  private static void exceeded(String resource, String macro, int subcode, String test) {
    String trigger = macro + " = " + test + "\n";
    add(
        "POLICY",
        "Preempt_If_" + resource + "_Exceeded",
        "",
        trigger + "use POLICY : Preempt_If(" + macro + ")");
    add(
        "POLICY",
        "Hold_If_" + resource + "_Exceeded",
        "",
        trigger + hold(macro, macro, subcode, "it used more " + resource + " than it asked for"));
  }

  private static String hold(String macro, String suffix, int subcode, String reason) {
    return "HOLD_REASON_"
        + suffix
        + " = "
        + reason
        + "\nuse POLICY : Want_Hold_If("
        + macro
        + ", $(HOLD_SUBCODE_"
        + suffix
        + ":"
        + subcode
        + "), $(HOLD_REASON_"
        + suffix
        + "))";
  }

  private static void desktops() {
    DesktopTemplates.FEATURES.forEach((name, t) -> add("FEATURE", name, t.parameters(), t.body()));
    DesktopTemplates.POLICIES.forEach((name, t) -> add("POLICY", name, t.parameters(), t.body()));
  }
}
