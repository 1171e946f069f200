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
    add("ALLOT", "Defaults", AllotTemplates.DEFAULTS);
    add("ALLOT", "GpuServer", AllotTemplates.GPU_SERVER);
    roles();
    slots();
    cron();
    preemption();
    DesktopTemplates.FEATURES.forEach(TemplateCatalog::feature);
    DesktopTemplates.POLICIES.forEach(TemplateCatalog::policy);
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

  /** The signature is a name, with any parameters in parentheses after it. */
  private static void add(String category, String signature, String body) {
    String[] parts = signature.replaceFirst("\\)$", "").split("\\(", 2);
    CATEGORIES
        .computeIfAbsent(category, unused -> new TreeMap<>(String.CASE_INSENSITIVE_ORDER))
        .put(parts[0], new Template(parts.length == 2 ? parts[1] : "", body));
  }

  private static void feature(String signature, String body) {
    add("FEATURE", signature, body);
  }

  private static void policy(String signature, String body) {
    add("POLICY", signature, body);
  }

  private static void empty(String category, String names) {
    Words.split(names).forEach(name -> add(category, name, ""));
  }

  private static void roles() {
    add("ROLE", "Execute", "DAEMON_LIST = $(DAEMON_LIST) STARTD");
    add("ROLE", "Submit", "DAEMON_LIST = $(DAEMON_LIST) SCHEDD");
    add("ROLE", "CentralManager", "DAEMON_LIST = $(DAEMON_LIST) COLLECTOR NEGOTIATOR");
    add("ROLE", "get_htcondor_execute", "use ROLE : Execute");
    add("ROLE", "get_htcondor_submit", "use ROLE : Submit");
    add("ROLE", "get_htcondor_central_manager", "use ROLE : CentralManager");
    add(
        "ROLE",
        "Personal",
        """
        DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR STARTD SCHEDD
        CONDOR_HOST = 127.0.0.1
        COLLECTOR_HOST = $(CONDOR_HOST):0
        RunBenchmarks = 0
        """);
    feature(
        "Remote_Runtime_Config(names...=)",
        """
        SETTABLE_ATTRS_CONFIG = $(SETTABLE_ATTRS_CONFIG) <names>
        ENABLE_RUNTIME_CONFIG = True
        """);
    feature(
        "Remote_Config(names...=)",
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
    feature("PartitionableSlot(type=1, spec...=100%)", type.formatted("1", "true"));
    feature("StaticSlots(type=1, count=$(NUM_CPUS), spec...=)", type.formatted("<count>", "false"));
    feature(
        "GPUs(options=)",
        """
        MACHINE_RESOURCE_INVENTORY_GPUs = \\
          $(LIBEXEC)/condor_gpu_discovery <options> -properties $(GPU_DISCOVERY_EXTRA)
        ENVIRONMENT_VALUE_FOR_UnAssignedGPUs = 10000
        ENVIRONMENT_FOR_AssignedGPUs = GPU_DEVICE_ORDINAL=/(CUDA|OCL)//  CUDA_VISIBLE_DEVICES=/CUDA//
        use FEATURE : GPUsMonitor
        """);
    feature(
        "GPUsMonitor",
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
    feature(
        "Monitor(name, mode, period, executable, metrics...)",
        """
        use FEATURE : StartdCronPeriodic(<name>_MONITOR, <period>, <executable>)
        STARTD_CRON_<name>_MONITOR_METRICS = <metrics>
        STARTD_CRON_<name>_MONITOR_MODE = <mode>
        """);
    for (String cloud : new String[] {"AWS", "Google"}) {
      String script =
          "$(LIBEXEC)/common-cloud-attributes-" + cloud.toLowerCase(Locale.ROOT) + ".py";
      feature(
          "CommonCloudAttributes" + cloud + "(arguments...=)",
          "STARTD_CRON_cloud_PREFIX = Cloud\n"
              + "use FEATURE : StartdCronOneShot(cloud, %s, <arguments>)".formatted(script));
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
    feature(kind + "CronHook(table, " + parameters + ")", body);
    feature("StartdCron" + kind + "(" + parameters + ")", body.replace("<table>", "STARTD_CRON"));
  }

  private static void preemption() {
    policy(
        "Always_Run_Jobs",
        """
        START = True
        PREEMPT = False
        MaxJobRetirementTime = 2147483647
        CLAIM_WORKLIFE = 1200
        PREEMPTION_REQUIREMENTS = False
        NEGOTIATOR_CONSIDER_PREEMPTION = False
        """
            + DesktopTemplates.NEVER_SUSPEND);
    policy(
        "Limit_Job_Runtimes(seconds=24*3600)",
        """
        MAX_JOB_RUNTIME = <seconds>
        PREEMPT = (Activity == "Busy") && ((time() - EnteredCurrentActivity) > $(MAX_JOB_RUNTIME))
        MaxJobRetirementTime = $(MAX_JOB_RUNTIME)+120
        """);
    policy(
        "Preempt_If(macro)",
        """
        PREEMPT = $(<macro>) || $(PREEMPT:False)
        WANT_SUSPEND = $(<macro>) =!= true && $(WANT_SUSPEND:true)
        MaxJobRetirementTime = ifthenelse($(<macro>),-1,$(MaxJobRetirementTime:0))
        """);
    policy(
        "Want_Hold_If(macro, subcode, reason...)",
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
    policy(
        "Preempt_If_Runtime_Exceeds(seconds=24*3600)",
        (tooLong + "use POLICY : Preempt_If(<m>)").replace("<m>", "PREEMPT_RUNTIME_EXCEEDS"));
    String hold = hold("<m>", "RUNTIME_EXCEEDS", 103, "it ran for over $(MAX_JOB_RUNTIME) seconds");
    policy(
        "Hold_If_Runtime_Exceeds(seconds=24*3600)",
        (tooLong + hold).replace("<m>", "HOLD_RUNTIME_EXCEEDS"));
  }

  private static void exceeded(String resource, String macro, int subcode, String test) {
    String trigger = macro + " = " + test + "\n";
    String hold = hold(macro, macro, subcode, "it used more " + resource + " than it asked for");
    policy(
        "Preempt_If_" + resource + "_Exceeded", trigger + "use POLICY : Preempt_If(" + macro + ")");
    policy("Hold_If_" + resource + "_Exceeded", trigger + hold);
  }

  private static String hold(String macro, String suffix, int subcode, String reason) {
    return "HOLD_REASON_%s = %s\n".formatted(suffix, reason)
        + "use POLICY : Want_Hold_If(%s, $(HOLD_SUBCODE_%s:%s), $(HOLD_REASON_%s))"
            .formatted(macro, suffix, subcode, suffix);
  }
}
