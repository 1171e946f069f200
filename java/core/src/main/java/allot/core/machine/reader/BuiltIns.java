package allot.core.machine.reader;

import allot.core.config.Conditionals;
import allot.core.config.Line;
import allot.core.config.Words;
import allot.core.machine.Host;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** The macros that are defined before any file is read. */
public final class BuiltIns {
  /** HTCondor's defaults, where allot acts on the knob or an execute node's files build on it. */
  private static final String HTCONDOR =
      """
      NUM_CPUS = $(DETECTED_CPUS_LIMIT)
      DETECTED_CPUS_LIMIT = $(DETECTED_CPUS)
      COUNT_HYPERTHREAD_CPUS = true
      RESERVED_MEMORY = 0
      MAX_SLOT_TYPES = 10
      START = True
      PREEMPT = False
      SLOT_WEIGHT = Cpus
      MODIFY_REQUEST_EXPR_REQUESTCPUS = quantize(RequestCpus,{1})
      MODIFY_REQUEST_EXPR_REQUESTMEMORY = quantize(RequestMemory,{128})
      MODIFY_REQUEST_EXPR_REQUESTDISK = quantize(RequestDisk,{Target.DiskQuantum?:1024})
      MUST_MODIFY_REQUEST_EXPRS = false
      JOB_DEFAULT_REQUESTCPUS = 1
      JOB_DEFAULT_REQUESTMEMORY = 128
      KILLING_TIMEOUT = 30
      POLLING_INTERVAL = 5
      REQUIRE_LOCAL_CONFIG_FILE = true
      LOCAL_CONFIG_DIR_EXCLUDE_REGEXP = ^((\\..*)|(.*\\.pl)|(.*\\.py)|(.*\\.sh)|(.*~)|(#.*)|\
      (.*\\.rpmsave)|(.*\\.rpmnew)|(.*\\.dpkg-old)|(.*\\.dpkg-dist)|(.*\\.cfsaved))$

      SUSPEND = False
      WANT_SUSPEND = False
      CONTINUE = True
      WANT_VACATE = True
      KILL = False
      IS_OWNER = False
      CLAIM_WORKLIFE = 1200
      UPDATE_INTERVAL = 300
      BASE_CGROUP = htcondor
      CGROUP_MEMORY_LIMIT_POLICY = hard
      DISABLE_SWAP_FOR_JOB = true

      MINUTE = 60
      HOUR = 3600
      StateTimer = (time() - EnteredCurrentState)
      ActivityTimer = (time() - EnteredCurrentActivity)
      StartIdleTime = 15 * $(MINUTE)
      ContinueIdleTime = 5 * $(MINUTE)
      MaxSuspendTime = 10 * $(MINUTE)
      MaxVacateTime = 10 * $(MINUTE)
      MachineMaxVacateTime = $(MaxVacateTime)
      BackgroundLoad = 0.3
      HighLoad = 0.5
      STANDARD = 1
      VANILLA = 5
      MPI = 8
      VM = 13
      IsStandard = (TARGET.JobUniverse == $(STANDARD))
      IsVanilla = (TARGET.JobUniverse == $(VANILLA))
      IsMPI = (TARGET.JobUniverse == $(MPI))
      IsVM = (TARGET.JobUniverse == $(VM))
      SmallJob = (TARGET.ImageSize <  (15 * 1024))
      MediumJob = (TARGET.ImageSize >= (15 * 1024) && TARGET.ImageSize < (50 * 1024))
      BigJob = (TARGET.ImageSize >= (50 * 1024))

      SUBSYSTEM = STARTD
      LOCALNAME = STARTD
      DAEMON_LIST = MASTER
      IsStartd = true
      OPSYS = LINUX
      OPSYSLEGACY = LINUX
      UNAME_OPSYS = Linux
      UID_DOMAIN = $(FULL_HOSTNAME)
      FILESYSTEM_DOMAIN = $(FULL_HOSTNAME)
      COLLECTOR_HOST = $(CONDOR_HOST)
      COLLECTOR_PORT = 9618
      RELEASE_DIR = /usr
      BIN = $(RELEASE_DIR)/bin
      SBIN = $(RELEASE_DIR)/sbin
      LIB = $(RELEASE_DIR)/lib
      LIBEXEC = $(RELEASE_DIR)/libexec
      ETC = $(LOCAL_DIR)
      LOG = $(LOCAL_DIR)/log
      SPOOL = $(LOCAL_DIR)/spool
      LOCK = $(LOG)
      RUN = $(LOCK)
      """;

  private static final String ALLOT =
      """
      ENFORCEMENT = best
      OOM_KILLS_WHOLE_JOB = true
      MEMORY_FOLLOWS_USE = false
      JOB_MAX_PROCESSES = max({4096, 256 * Cpus})
      DETECTED_MEMORY_QUANTUM = 128
      STARTER_NUM_THREADS_ENV_VARS = OMP_NUM_THREADS CUBACORES JULIA_NUM_THREADS PYTHON_CPU_COUNT
      """;

  private BuiltIns() {}

  /** A new map, to which the caller may add what else it has detected. */
  public static Map<String, String> of(Host host, String stateDirectory) {
    Map<String, String> macros = new HashMap<>();
    for (Line line : Line.split(HTCONDOR + ALLOT, "")) {
      macros.put(Words.first(line.text()), Words.rest(Words.rest(line.text())));
    }
    for (String other :
        Words.split("Master Collector Negotiator Schedd Shadow Starter Submit Tool Windows")) {
      macros.put("Is" + other, "false");
    }
    String cpus = Integer.toString(host.topology().cpus().size());
    macros.put("DETECTED_CPUS", cpus);
    macros.put("DETECTED_CORES", cpus);
    macros.put("DETECTED_PHYSICAL_CPUS", Integer.toString(host.topology().cores()));
    macros.put("DETECTED_MEMORY", Long.toString(host.memoryMib()));
    macros.put("DETECTED_SYSTEM_MEMORY", Long.toString(host.systemMemoryMib()));
    macros.put("FULL_HOSTNAME", host.hostname());
    macros.put("HOSTNAME", Words.first(host.hostname().replace('.', ' ')));
    macros.put("ARCH", host.arch());
    macros.put("UNAME_ARCH", host.arch().toLowerCase(Locale.ROOT));
    macros.put("CONDOR_VERSION", Conditionals.VERSION);
    macros.put("LOCAL_DIR", stateDirectory);
    macros.put("EXECUTE", stateDirectory + "/execute");
    return macros;
  }
}
