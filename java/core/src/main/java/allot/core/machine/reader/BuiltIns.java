package allot.core.machine.reader;

import allot.core.config.Conditionals;
import allot.core.config.Line;
import allot.core.config.Words;
import allot.core.knob.Knob;
import allot.core.machine.Host;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The macros that are defined before any file is read. */
public final class BuiltIns {
  /** HTCondor's other defaults, on which an execute node's files may build. */
  private static final String HTCONDOR =
      """
      NUM_CPUS = $(DETECTED_CPUS_LIMIT)
      DETECTED_CPUS_LIMIT = $(DETECTED_CPUS)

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

  /** The knobs whose defaults are macros too, so that a file can build on them. */
  private static final List<Knob> KNOBS =
      List.of(
          Knob.COUNT_HYPERTHREAD_CPUS,
          Knob.RESERVED_MEMORY,
          Knob.MAX_SLOT_TYPES,
          Knob.START,
          Knob.PREEMPT,
          Knob.SLOT_WEIGHT,
          Knob.MODIFY_REQUEST_EXPR_REQUESTCPUS,
          Knob.MODIFY_REQUEST_EXPR_REQUESTMEMORY,
          Knob.MODIFY_REQUEST_EXPR_REQUESTDISK,
          Knob.MUST_MODIFY_REQUEST_EXPRS,
          Knob.JOB_DEFAULT_REQUESTCPUS,
          Knob.JOB_DEFAULT_REQUESTMEMORY,
          Knob.KILLING_TIMEOUT,
          Knob.POLLING_INTERVAL,
          Knob.REQUIRE_LOCAL_CONFIG_FILE,
          Knob.LOCAL_CONFIG_DIR_EXCLUDE_REGEXP,
          Knob.ENFORCEMENT,
          Knob.OOM_KILLS_WHOLE_JOB,
          Knob.MEMORY_FOLLOWS_USE,
          Knob.JOB_MAX_PROCESSES,
          Knob.STARTER_NUM_THREADS_ENV_VARS);

  private BuiltIns() {}

  /** A new map, to which the caller may add what else it has detected. */
  public static Map<String, String> of(Host host, String stateDirectory) {
    Map<String, String> macros = new HashMap<>();
    for (Line line : Line.split(HTCONDOR, "")) {
      macros.put(Words.first(line.text()), Words.rest(Words.rest(line.text())));
    }
    KNOBS.forEach(knob -> macros.put(knob.key(), knob.defaultValue()));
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
    macros.put("DETECTED_MEMORY_QUANTUM", "128");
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
