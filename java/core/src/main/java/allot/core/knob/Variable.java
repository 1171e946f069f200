package allot.core.knob;

import java.util.List;

/**
 * Every environment variable that allot gives to a job or reads. A row has its names, where they
 * differ from the constant's, what a job is given, and what allot makes of it.
 */
public enum Variable {
  CORES(
      "The slot's CPUs.",
      "With `MEMORY`, `DISK` and `GPUS`, the bounds of an agent that starts inside someone else's allocation."),
  MEMORY(
      "The slot's memory in MiB. For memory that follows use, it is the ceiling.",
      "A bound, in MiB."),
  DISK("With `-d`, the scratch space in MiB.", "A bound, in MiB."),
  GPUS("The number of the slot's GPUs.", "A bound; 0 means no GPU."),
  TMPDIR(
      "With `-d`, the scratch directory. Without it the caller's value stays, unless that is an enclosing slot's.",
      ""),
  SCRATCH_DIR(
      "_CONDOR_SCRATCH_DIR",
      "The same directory, or HTCondor's sandbox.",
      "The default `EXECUTE` of an agent that is not root's."),
  ALLOT_JOB("The job's number.", ""),
  ALLOT_SLOT("The slot's name. allot itself never relies on it.", ""),
  ALLOT_CGROUP("The slot's cgroup directory, if it has one.", ""),
  ALLOT_INDEX("The index in an array, or the number of the line of `--each`.", ""),
  ALLOT_ITEM("The line of `--each`.", ""),
  ALLOT_JOBS("For `--on-end`, the numbers of all the jobs.", ""),
  ALLOT_FAILED("For `--on-end`, the numbers of those that failed, as up to 5,000 ranges.", ""),
  ASSIGNED_IDS("_CONDOR_Assigned<Name>", "The job's ids of a named resource.", ""),
  CUDA_VISIBLE_DEVICES(
      "The job's GPUs, as full UUIDs or, with `--gpu-numbers`, as numbers. It is empty for a job with no GPU on a machine that has some.",
      "The GPUs of an enclosing allocation; empty means none."),
  CUDA_DEVICE_ORDER("`PCI_BUS_ID`, with `--gpu-numbers`.", ""),
  NVIDIA_VISIBLE_DEVICES(
      "For a job of HTCondor's that got other cards than HTCondor assigned, those that it has.",
      ""),
  ALLOT_GPU_MEMORY("The MiB that the job may hold on each of its GPUs.", ""),
  XLA_PYTHON_CLIENT_MEM_FRACTION(
      "For a share of a card, JAX's budget as a part of the card. A smaller value of yours stays.",
      ""),
  XLA_CLIENT_MEM_FRACTION("Removed for a share, since JAX refuses both names together.", ""),
  PYTORCH_ALLOC_CONF(
      "For a share, your options and `per_process_memory_fraction` with the same budget.", ""),
  PYTORCH_CUDA_ALLOC_CONF("For a share, moved into `PYTORCH_ALLOC_CONF`, which it would hide.", ""),
  TF_FORCE_GPU_ALLOW_GROWTH("For a share, `true` unless you have set it.", ""),
  TF_PER_DEVICE_MEMORY_LIMIT_MB(
      "For a share, TensorFlow's budget. A smaller value of yours stays.", ""),
  THREAD_COUNTS(
      Knob.STARTER_NUM_THREADS_ENV_VARS.defaultValue(),
      "The slot's CPUs, or its cores under `--whole-cores`, unless your value is smaller. `STARTER_NUM_THREADS_ENV_VARS` changes this list.",
      ""),
  INHERITED_THREAD_COUNTS(
      "BLIS_NUM_THREADS GOMAXPROCS GOTO_NUM_THREADS MKL_NUM_THREADS NUMBA_NUM_THREADS"
          + " NUMEXPR_NUM_THREADS OMP_THREAD_LIMIT OPENBLAS_NUM_THREADS RAYON_NUM_THREADS"
          + " ROOT_MAX_THREADS TF_LOOP_PARALLEL_ITERATIONS TF_NUM_THREADS VECLIB_MAXIMUM_THREADS"
          + " VECLIB_NUM_THREADS",
      "Removed if above that count, and never set, so that a script's own `OMP_NUM_THREADS` still works.",
      ""),
  NUMEXPR_MAX_THREADS("Raised to that count, if numexpr's limit is lower.", ""),
  MPI_SLOTS(
      "OMPI_MCA_orte_set_default_slots PRTE_MCA_prte_set_default_slots",
      "That count, as the slots of Open MPI 4 and 5. Your own values of these and the next two rows stay.",
      ""),
  MPI_OVERSUBSCRIBE(
      "OMPI_MCA_rmaps_base_oversubscribe PRTE_MCA_rmaps_default_mapping_policy",
      "Let `mpirun` start more ranks than that. `--nooversubscribe` needs the first set to 0.",
      ""),
  MPI_BINDING(
      "OMPI_MCA_hwloc_base_binding_policy PRTE_MCA_hwloc_default_binding_policy",
      "`none` if the job has no cpuset of its own, so that the ranks stay in the slot.",
      ""),
  MACHINE_AD(
      "_CONDOR_MACHINE_AD",
      "A file with the slot's ad, as of the job's start or its last update.",
      "Bounds: `Cpus`, `Memory`, `Disk`, `GPUs` and `AssignedGPUs` in that file."),
  JOB_AD("_CONDOR_JOB_AD", "A file with the job's ad, likewise.", ""),
  JOBFEATURES(
      "A directory with the files `job_id`, `allocated_cpu`, `max_rss_bytes`, `max_swap_bytes`, `jobstart_secs` and `grace_secs_job`, and where they apply `wall_limit_secs`, `shutdowntime_job`, `scratch_limit_bytes` and `notices`.",
      "Bounds: `allocated_cpu`, `max_rss_bytes` and `scratch_limit_bytes` in that directory."),
  MACHINEFEATURES(
      "A directory with the files `total_cpu` and `grace_secs`, and during a drain `draining` and any deadline in `shutdowntime`.",
      ""),
  CONDOR_NUM_CPUS(
      "_CONDOR_NUM_CPUS",
      "The slot's CPUs. This and the next three make an HTCondor that starts in the slot advertise only the slot.",
      ""),
  CONDOR_MEMORY("_CONDOR_MEMORY", "The slot's memory in MiB.", ""),
  CONDOR_DISK("_CONDOR_DISK", "With `-d`, the scratch space in KiB.", ""),
  CONDOR_RESOURCE(
      "_CONDOR_MACHINE_RESOURCE_<Name>", "The slot's count or ids of a custom resource.", ""),
  DBUS_SESSION_BUS_ADDRESS(
      "Where logins are limited, an address that leads nowhere, so that podman and tmux stay in the job. `--keep` keeps yours.",
      ""),
  ALLOT_ASSIGNED(
      "The values that allot has set, so that a later job does not take them for yours.", ""),
  ALLOT_HINTS("The same for those that only help programs to size themselves.", ""),
  SLURM_JOB(
      "SLURM_JOBID SLURM_JOB_NAME SLURM_JOB_PARTITION SLURM_CLUSTER_NAME SLURM_SUBMIT_DIR"
          + " SLURM_SUBMIT_HOST SLURM_ARRAY_JOB_ID SLURM_ARRAY_TASK_ID SLURM_ARRAY_TASK_COUNT"
          + " SLURM_ARRAY_TASK_MIN SLURM_ARRAY_TASK_MAX SLURM_ARRAY_TASK_STEP SLURM_JOB_NODELIST"
          + " SLURM_NODELIST SLURMD_NODENAME SLURM_JOB_NUM_NODES SLURM_NNODES SLURM_NODEID"
          + " SLURM_JOB_CPUS_PER_NODE SLURM_TASKS_PER_NODE SLURM_NPROCS SLURM_PROCID SLURM_STEPID"
          + " SLURM_STEP_NUM_TASKS",
      "As in Slurm, for a job of the shims `sbatch` and `srun`. It also has the `SLURM_` variables of the next table.",
      ""),
  ALLOT_SOCKET("", "The socket of the agent to use. A job gets it as an absolute path."),
  ALLOT_CONFIG("", "The main configuration file, in place of `/etc/allot/allot.conf`."),
  KNOB(
      "_CONDOR_<KNOB>",
      "",
      "Sets that knob over the files, unless the variable describes an enclosing job."),
  CONDOR_SUBMIT_SPECS(
      "Removed.", "Lines of a submit description, added to the request. Options beat them."),
  CONDOR_REQUIREMENTS("Removed.", "The request's `Requirements`. Options beat it."),
  SHELL("", "What `run` and `attach` start if they are given no command."),
  ALLOT_RUNTIME_DIR("", "The directory of personal agents' sockets, in place of `/tmp/allot-UID`."),
  XDG_STATE_HOME("", "Where a personal agent keeps its state; by default `~/.local/state`."),
  JAVA_HOME(
      "",
      "The Java to use, unless the installation has a `runtime` directory. It must be version 17 or later."),
  ALLOT_JAVA_OPTIONS(
      "",
      "More flags for the JVM, separated by spaces. They come after allot's own, and a collector chosen here replaces allot's."),
  JVM_OPTIONS(
      "JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS",
      "",
      "The JVM's own. A collector chosen here replaces allot's, and `-Xms` in the last lifts the heap's limit of 512 MiB."),
  COLUMNS("", "The width of `top` when its output is not a terminal; 120 by default."),
  SLURM_JOB_ID("", "Shows that the caller is in a Slurm job, where allot makes no cgroup."),
  SLURM_CPUS_ON_NODE("", "A bound on CPUs."),
  SLURM_CPUS_PER_TASK("", "A bound on CPUs, except in a batch script that has several tasks."),
  SLURM_NTASKS("", "The number of those tasks."),
  SLURM_STEP_ID("", "The step, which has bounds of its own."),
  SLURM_MEM_PER_NODE("", "A bound on memory, in MiB."),
  SLURM_MEM_PER_CPU("", "The same for each CPU."),
  SLURM_GPUS_ON_NODE("", "A bound on GPUs."),
  OTHER_BATCH_JOBS(
      "SLURM_LOCALID PBS_JOBID LSB_JOBID SGE_JOB_SPOOL_DIR",
      "",
      "Show that the caller is in a batch job, which gets a personal agent of its own."),
  SBATCH_OPTIONS(
      "SBATCH_ACCOUNT SBATCH_JOB_NAME SBATCH_TIMELIMIT SBATCH_MEM_PER_NODE SBATCH_GRES"
          + " SBATCH_EXPORT",
      "",
      "Options of the shim `sbatch`. They beat `#SBATCH` lines, and the command line beats them."),
  ALLOT_HTCONDOR_WAIT(
      "", "How long HTCondor's job waits for a slot that the hook has not booked; 30s by default."),
  STARTER(
      "_CONDOR_JOB_PIDS _CONDOR_WRAPPER_ERROR_FILE",
      "",
      "From HTCondor's starter: the job's other processes, and where the wrapper writes a refusal."),
  NOTIFY_SOCKET("", "From systemd: where the agent says that it is ready."),
  WATCHDOG_USEC("", "From systemd: how often it must show that it is alive."),
  WATCHDOG_PID("", "From systemd: the process that this is meant for."),
  LISTEN_FDS("", "From systemd: the socket that it has kept through a restart."),
  LISTEN_PID("", "From systemd: the process that this is meant for."),
  XDG_RUNTIME_DIR("", "Where an ordinary user's agent finds that user's systemd.");

  private final String names;
  private final String given;
  private final String read;

  Variable(String given, String read) {
    this("", given, read);
  }

  Variable(String names, String given, String read) {
    this.names = names;
    this.given = given;
    this.read = read;
  }

  /** Its name in the environment. For a family, that is what comes before the placeholder. */
  public String key() {
    int placeholder = names.indexOf('<');
    return names.isEmpty() ? name() : placeholder < 0 ? names : names.substring(0, placeholder);
  }

  /** For a row of several variables that mean the same. */
  public List<String> names() {
    return List.of((names.isEmpty() ? name() : names).split(" ", -1));
  }

  /** Empty if allot does not set or remove it. */
  public String given() {
    return given;
  }

  /** Empty if allot does not read it. */
  public String read() {
    return read;
  }
}
