package allot.core.knob;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Every knob, with its default and its meaning. The readers of a configuration take both the name
 * and the default from here, and so do {@code allot config} and the manual.
 */
public enum Knob implements KnobName {
  LOCAL_CONFIG_DIR(
      "",
      "Directories whose files are read after the main one, in byte order. It is `/etc/allot/config.d` unless you name another main file."),
  LOCAL_CONFIG_DIR_EXCLUDE_REGEXP(
      "^((\\..*)|(.*\\.pl)|(.*\\.py)|(.*\\.sh)|(.*~)|(#.*)|(.*\\.rpmsave)|(.*\\.rpmnew)|(.*\\.dpkg-old)|(.*\\.dpkg-dist)|(.*\\.cfsaved))$",
      "The files of those directories that are skipped."),
  LOCAL_CONFIG_FILE("", "More files to read, or a command followed by `|`."),
  REQUIRE_LOCAL_CONFIG_FILE("true", "Whether a missing `LOCAL_CONFIG_FILE` is an error."),
  SETTABLE_ATTRS(
      "SETTABLE_ATTRS_<level>",
      "",
      "The names that `allot set` may change; `*` is a wildcard. Any level will do, and so will `STARTD_` in front."),
  MACRO("<Name>", "", "Any other name is a macro of your own, for `$(Name)` and `STARTD_ATTRS`."),
  NUM_CPUS(
      "",
      "The CPUs to offer; by default those detected. With more than the host has, slots share them by weight."),
  MAX_NUM_CPUS("0", "A cap on `NUM_CPUS`; 0 is none."),
  COUNT_HYPERTHREAD_CPUS(
      "true", "Whether each hardware thread counts as a CPU, and not each core."),
  MEMORY(
      "",
      "The machine's memory, in MiB or as a size; by default what is detected, less huge pages."),
  RESERVED_MEMORY("0", "MiB kept back for the system. `use ALLOT : Defaults` sets it."),
  DISK(
      "",
      "Scratch space, in KiB or as a size; by default what is free in `EXECUTE` when the agent starts."),
  RESERVED_DISK(
      "",
      "MiB kept back from the detected space. By default, if the agent's state is on that disk, room for a full history and 256 MiB, but at most a quarter of what is free."),
  EXECUTE(
      "",
      "Where scratch directories go; by default `execute` in the state directory. A change needs a restart."),
  LOGIN_CPUS(
      "0",
      "The CPUs that all logins together may use, as a number or a percentage; 0 is no limit. Jobs are not offered them."),
  LOGIN_MEMORY("0", "The same for memory: MiB, a size or a percentage."),
  NUM_SLOTS(
      "",
      "The number of equal slots, if there are no slot types. By default there is one partitionable slot, or a static one for each CPU."),
  SLOT_TYPE_0_PARTITIONABLE("true", "Whether jobs divide those slots."),
  SLOT_TYPE("SLOT_TYPE_<n>", "auto", "What a slot of this type has, as in `cpus=4, memory=25%`."),
  NUM_SLOTS_TYPE("NUM_SLOTS_TYPE_<n>", "0", "The number of slots of this type."),
  SLOT_TYPE_PARTITIONABLE("SLOT_TYPE_<n>_PARTITIONABLE", "false", "Whether jobs divide them."),
  SLOT_TYPE_BACKFILL(
      "SLOT_TYPE_<n>_BACKFILL",
      "false",
      "Marks HTCondor's backfill slots, which allot skips unless there are no others."),
  MAX_SLOT_TYPES("10", "The highest n."),
  RESOURCE(
      "MACHINE_RESOURCE_<Name>",
      "",
      "Declares a resource: a count, or a list of ids. For `GPUs` it chooses cards by UUID, index (`CUDA0`) or count; by default all are offered."),
  RESOURCE_INVENTORY(
      "MACHINE_RESOURCE_INVENTORY_<Name>",
      "",
      "A command that prints the count or the ids, at start and at each reload."),
  RESOURCE_DEVICES(
      "MACHINE_RESOURCE_DEVICES_<Name>",
      "",
      "A device file for each id, in order. Only the job that holds an id can open its device."),
  MACHINE_RESOURCE_NAMES("", "If set, only these resources are offered."),
  OFFLINE_RESOURCE("OFFLINE_MACHINE_RESOURCE_<Name>", "", "Ids that no job gets."),
  ASSIGNED_VARIABLES(
      "ENVIRONMENT_FOR_Assigned<Name>",
      "",
      "Variables that get a job's ids: `VAR` or `VAR=/regex/replacement/`."),
  UNASSIGNED_VALUE(
      "ENVIRONMENT_VALUE_FOR_UnAssigned<Name>",
      "",
      "Their value in a job that has no id; by default they are removed."),
  STARTD_DETECT_GPUS("true", "Whether to look for NVIDIA cards. If false, NVML is never loaded."),
  NVML_LIBRARY(
      "",
      "The absolute path of NVML; by default the system's `libnvidia-ml.so.1`. A root agent refuses one that another user could replace."),
  NVML_TIMEOUT("15", "Seconds for one card to answer. NVML's own start has 45 more."),
  GPU_PROBE_INTERVAL("60", "Seconds between checks of the cards' health."),
  GPU_OUTSIDE_MEMORY(
      "256",
      "MiB that processes outside allot may hold on a card before it counts as busy. Inside an allocation of GPUs the default is no limit."),
  GPU_IDLE_TIME(
      "0",
      "How long a job may leave its cards idle while another job waits for them; 0 is for ever."),
  SHORT_JOB_GPUS("0", "The number of cards that are kept for short and interactive jobs."),
  SHORT_JOB_MAXRUNTIME("1h", "The longest time limit of such a short job."),
  START("True", "Whether a job may start. The slot is `MY`, and the job `TARGET`."),
  PREEMPT("False", "Whether a running job is stopped."),
  MAXJOBRETIREMENTTIME(
      "0", "How long a job runs before it may be preempted: a time, or an expression in seconds."),
  SLOT_WEIGHT("Cpus", "What a job's slot counts for in fair share and in `GROUP_QUOTA_<group>`."),
  MODIFY_REQUEST(
      "MODIFY_REQUEST_EXPR_REQUEST<Resource>",
      "",
      "An expression that rounds the request for a resource."),
  MODIFY_REQUEST_EXPR_REQUESTCPUS("quantize(RequestCpus,{1})", "Rounds CPUs."),
  MODIFY_REQUEST_EXPR_REQUESTMEMORY(
      "quantize(RequestMemory,{128})", "Rounds memory, in MiB. `use ALLOT : Defaults` sets it."),
  MODIFY_REQUEST_EXPR_REQUESTDISK(
      "quantize(RequestDisk,{Target.DiskQuantum?:1024})", "Rounds disk, in KiB."),
  MUST_MODIFY_REQUEST_EXPRS(
      "false", "If false, a request that does not fit once rounded is tried as it was."),
  STARTD_ATTRS("", "Macros to publish as attributes of the slots. Strings need quotes."),
  STARTD_EXPRS("", "An older name for `STARTD_ATTRS`. The lists add up."),
  JOB_DEFAULT_REQUESTCPUS(
      "1", "The CPUs of a job that names none. The job is `MY`, and the slot `TARGET`."),
  JOB_DEFAULT_REQUESTMEMORY(
      "128", "Its memory, in MiB or as a size. `use ALLOT : Defaults` sets it."),
  JOB_DEFAULT_REQUEST(
      "JOB_DEFAULT_REQUEST<Resource>", "", "Its amount of any other resource; disk is in KiB."),
  JOB_DEFAULT_MAXRUNTIME("0", "The time limit of a job without `-t`; 0 is none."),
  INTERACTIVE_DEFAULT_MAXRUNTIME("0", "A shorter one for shells and notebooks; 0 is none."),
  SUBMIT_REQUIREMENT_NAMES("", "The tests that each request must pass, in order."),
  SUBMIT_REQUIREMENT(
      "SUBMIT_REQUIREMENT_<name>", "", "An expression. Unless it is true, the request is refused."),
  SUBMIT_REQUIREMENT_REASON(
      "SUBMIT_REQUIREMENT_<name>_REASON",
      "",
      "An expression for the message; by default the clause that failed."),
  SUBMIT_REQUIREMENT_IS_WARNING(
      "SUBMIT_REQUIREMENT_<name>_IS_WARNING",
      "false",
      "If true, the job is taken and its owner sees the message."),
  SUBMIT_TEMPLATE_NAMES("", "The templates that a submit file may name in `use template`."),
  SUBMIT_TEMPLATE("SUBMIT_TEMPLATE_<name>", "", "The lines of one."),
  KILLING_TIMEOUT("30", "Seconds from SIGTERM to SIGKILL when a job is stopped: its grace."),
  JOB_WARNING_TIME(
      "5m",
      "How early an interactive job hears of its time limit, and any job of its idle cards. No warning comes in the first half of that time."),
  JOB_MAX_PROCESSES("max({4096, 256 * Cpus})", "The most processes and threads in a job."),
  MEMORY_FOLLOWS_USE(
      "false",
      "An expression on the job. Where it is true, `-m` is a ceiling and the booking follows use. A job opts out with `+MemoryFollowsUse = false`."),
  OOM_KILLS_WHOLE_JOB(
      "true",
      "Whether a job that runs out of memory dies whole, and not one process at a time. A job opts out with `+OomKillsWholeJob = false`."),
  STARTER_NUM_THREADS_ENV_VARS(
      "OMP_NUM_THREADS CUBACORES JULIA_NUM_THREADS PYTHON_CPU_COUNT",
      "The variables that tell a job how many threads to run."),
  GROUP_NAMES(
      "",
      "The accounting groups. Any other `GROUP_` knob also makes its group exist, with a warning if this list omits it."),
  GROUP_MEMBERS(
      "GROUP_MEMBERS_<group>",
      "",
      "The users and `@unixgroups` who may use the group, and its subgroups that have no list."),
  GROUP_RESOURCE_QUOTA(
      "GROUP_<Resource>_QUOTA_<group>",
      "",
      "A hard cap on the group's `CPUS`, `MEMORY`, `DISK`, `GPUS` or custom resource. A bare number is MiB of memory, or KiB of disk."),
  GROUP_QUOTA("GROUP_QUOTA_<group>", "", "A cap in units of `SLOT_WEIGHT`."),
  GROUP_QUOTA_DYNAMIC(
      "GROUP_QUOTA_DYNAMIC_<group>",
      "",
      "The same, as a fraction of what the parent group or the machine has left after static quotas. Fractions that sum above 1 are scaled down."),
  GROUP_ACCEPT_SURPLUS(
      "false", "Whether groups may pass those two quotas. Their jobs then go after all others."),
  GROUP_AUTOREGROUP("false", "Means the same as `GROUP_ACCEPT_SURPLUS`."),
  SURPLUS_OF_GROUP("GROUP_ACCEPT_SURPLUS_<group>", "", "The same for one group."),
  AUTOREGROUP_OF_GROUP("GROUP_AUTOREGROUP_<group>", "", "The same for one group."),
  USER_QUOTA(
      "USER_<Resource>_QUOTA",
      "",
      "A hard cap for each user. It goes by the caller's account, never by `accounting_group_user`."),
  QUOTA_OF_USER("USER_<Resource>_QUOTA_<user>", "", "The same for one user."),
  CONCURRENCY_LIMIT(
      "<name>_LIMIT",
      "",
      "A concurrency limit, such as a number of licences. A job takes some with `-a 'concurrency_limits = matlab, db:2'`."),
  CONCURRENCY_LIMIT_DEFAULT("", "The limit for a name that has none of its own."),
  CONCURRENCY_LIMIT_OF_SET(
      "CONCURRENCY_LIMIT_DEFAULT_<set>", "", "The same for names of the form `set.name`."),
  FAIR_SHARE("true", "Whether users with less recent use go first. If false, jobs go by arrival."),
  PRIORITY_HALFLIFE("1d", "The half-life of a user's recent use."),
  FAIR_SHARE_MAX_WAIT("1d", "A job that has waited this long goes before all others."),
  FAIR_SHARE_GUESS_RUNTIME(
      "true",
      "Whether jobs are also ordered by a guess at their run time: the mean of their user's last"
          + " two jobs that had a time limit."),
  FAIR_SHARE_TAKES_RESERVATION(
      "true",
      "Whether a reservation that is known to be over 15 minutes away gives way to an overdue job,"
          + " or to one with a time limit whose turn is earlier and whose user has used a CPU-hour less."),
  BACKFILL_ORDER(
      "shortest", "Which jobs backfill tries first: `shortest`, or `arrival` for the oldest."),
  BACKFILL_SHORT_JOB(
      "15m",
      "A job with at most this time limit may pass a reservation whose start is unknown; 0 is never."),
  PREEMPTIBLE_OVER_QUOTA(
      "false", "Whether preemptible jobs are outside users' and groups' quotas and fair share."),
  ENFORCEMENT(
      "best",
      "With `strict`, the agent does not start unless the kernel enforces CPUs and memory."),
  CGROUP_ROOT(
      "",
      "The directory for allot's cgroups; by default the agent finds one. A change needs a restart with no job running."),
  MOVABLE_CGROUPS(
      "",
      "Shell patterns for cgroups that a caller may be moved out of, although they have limits."),
  DEVICE_FENCE(
      "false", "If true, logins other than root's cannot open GPUs and other managed devices."),
  ADMINISTRATORS(
      "", "Users and `@unixgroups` who may administer allot, beside root and the agent's user."),
  POLLING_INTERVAL(
      "5",
      "Seconds between tests of policy, and between comparisons of the allocations with the kernel."),
  MAX_HISTORY_LOG(
      "20M",
      "The size at which the history begins a new file, in bytes or with a unit; 0 is never."),
  MAX_HISTORY_ROTATIONS("9", "How many older history files are kept."),
  METRICS_ADDRESS(
      "",
      "Where to serve Prometheus metrics: a port on 127.0.0.1, or `HOST:PORT`. Port 0 takes a free one."),
  MAX_REQUEST_RATE_PER_USER(
      "5000",
      "One user's messages a second. More wait their turn for up to 10 s, and are then put off."),
  MAX_CONNECTIONS_PER_USER(
      "2048",
      "One user's connections, not counting waiting jobs. Past it, a silent one is closed or a new one put off."),
  MAX_WAITING_JOBS_PER_USER(
      "20000",
      "One user's waiting jobs of `run` and `exec`. More are put off, unless they can start."),
  MAX_JOBS_PER_OWNER(
      "1000000",
      "One user's submitted jobs that wait or are held. Past it, `submit` and `retry` are refused."),
  MAX_REQUEST_SIZE("2M", "The largest message, from 16K to 2M. A bare number is KiB."),
  STARTD_CRON_JOBLIST("", "The names of scripts that publish attributes of the slots."),
  CRON_EXECUTABLE("STARTD_CRON_<name>_EXECUTABLE", "", "The script's absolute path."),
  CRON_ARGS("STARTD_CRON_<name>_ARGS", "", "Its arguments."),
  CRON_ENV("STARTD_CRON_<name>_ENV", "", "Its variables: `A=1;B=2` or `\"A=1 B='two words'\"`."),
  CRON_CWD("STARTD_CRON_<name>_CWD", "", "Its directory."),
  CRON_MODE(
      "STARTD_CRON_<name>_MODE",
      "Periodic",
      "`Periodic` runs it once a period, `WaitForExit` a period after it exits, `OneShot` at start, and `OnDemand` at each reload."),
  CRON_PERIOD(
      "STARTD_CRON_<name>_PERIOD",
      "",
      "That period. `Periodic` needs one, and `WaitForExit` waits at least a second."),
  CRON_RECONFIG_RERUN(
      "STARTD_CRON_<name>_RECONFIG_RERUN",
      "false",
      "Whether a `OneShot` script also runs at each reload."),
  CRON_KILL(
      "STARTD_CRON_<name>_KILL",
      "false",
      "Whether to end a periodic run when the next is due. If false, the next is skipped."),
  CRON_TIMEOUT(
      "STARTD_CRON_<name>_TIMEOUT",
      "10m",
      "The longest run; 0 is no limit, which is the default for `WaitForExit`."),
  CRON_PREFIX("STARTD_CRON_<name>_PREFIX", "", "Text to put before each attribute's name."),
  CRON_SLOTS(
      "STARTD_CRON_<name>_SLOTS",
      "",
      "The numbers of the slots that get the attributes; by default all."),
  CRON_CONDITION(
      "STARTD_CRON_<name>_CONDITION",
      "",
      "The script runs only if this is true when the configuration is read. It can use `Total<Resource>` and `OpSys`."),
  CRON_METRICS(
      "STARTD_CRON_<name>_METRICS",
      "",
      "allot does not gather these, so a script that has them is not run."),
  POOL_ETCD(
      "",
      "The endpoints of the pool's etcd; the port is 2379 unless given. This and the next six need a restart."),
  POOL_ETCD_CA_FILE(
      "", "The authority that signed etcd's certificate, in PEM; by default the system's."),
  POOL_ETCD_CERT_FILE("", "The agent's client certificate, in PEM. It is read at each connection."),
  POOL_ETCD_KEY_FILE("", "Its key, in unencrypted PKCS#8 PEM."),
  POOL_ETCD_PREFIX("/allot", "Where the keys go, so that pools can share an etcd."),
  POOL_SILENT_AFTER("30", "Seconds that a machine may be out of touch before it counts as silent."),
  STARTD_NAME("", "The machine's name in the pool; by default the host's."),
  DEFRAG_DRAINING_MACHINES_PER_HOUR(
      "0",
      "How many machines may begin to drain in an hour, to make room for wide jobs; 0 is off."),
  DEFRAG_INTERVAL("600", "Seconds between those decisions; 0 is off."),
  DEFRAG_WHOLE_MACHINE_EXPR(
      "Cpus == TotalSlotCpus", "True of a whole machine's partitionable slot."),
  DEFRAG_MAX_WHOLE_MACHINES(
      "-1", "No drain begins while this many machines are whole or draining; -1 is no limit."),
  DEFRAG_MAX_CONCURRENT_DRAINING(
      "-1",
      "How many may drain at once, counting `drain --pool` but no other drain; -1 is no limit."),
  DEFRAG_REQUIREMENTS("true", "Which machines may be drained."),
  HTCONDOR_DEMAND(
      "false",
      "Whether HTCondor's startd makes room for wide jobs that are idle in the pool's queues.");

  private final String family;
  private final String defaultValue;
  private final String meaning;

  Knob(String defaultValue, String meaning) {
    this("", defaultValue, meaning);
  }

  Knob(String family, String defaultValue, String meaning) {
    this.family = family;
    this.defaultValue = defaultValue;
    this.meaning = meaning;
  }

  /** The knob that has just this name, and no placeholder. */
  public static Optional<Knob> named(String name) {
    return Stream.of(values()).filter(knob -> knob.key().equalsIgnoreCase(name)).findFirst();
  }

  /** Those whose names contain the text, and the families that it belongs to. */
  public static List<Knob> resembling(String text) {
    String upper = text.toUpperCase(Locale.ROOT);
    return Stream.of(values()).filter(knob -> knob != MACRO && knob.resembles(upper)).toList();
  }

  private boolean resembles(String text) {
    String upper = key().toUpperCase(Locale.ROOT);
    return upper.contains(text) || text.matches(upper.replaceAll("<\\w+>", ".+"));
  }

  @Override
  public Knob row() {
    return this;
  }

  @Override
  public String key() {
    return family.isEmpty() ? name() : family;
  }

  /** As a file would write it; empty if there is none, or if it depends on the machine. */
  public String defaultValue() {
    return defaultValue;
  }

  public String meaning() {
    return meaning;
  }

  @Override
  public String toString() {
    return key();
  }
}
