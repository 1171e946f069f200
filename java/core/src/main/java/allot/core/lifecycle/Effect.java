package allot.core.lifecycle;

/** What the engine must do after a transition. Work that takes time answers with an event. */
public enum Effect {
  /** Ask the pool for the job's quota. Answers with {@link Event.Charged}. */
  CHARGE,
  /** Give back the slot that the pool would not allow, and let the job wait again. */
  REQUEUE,
  DEQUEUE,
  /** Tell the caller why the job waits. */
  TELL_WAITING,
  /** Start a submitted job's wrapper. Answers with {@link Event.Spawned}. */
  SPAWN,
  /** Record, apply, read back and move. Answers with {@link Event.Prepared} or its failure. */
  PREPARE,
  /** Let the caller execute the command. */
  GO,
  /** Hand the job to the monitors. */
  MONITOR,
  /** Tell the caller, if it is connected, why the job will not start. */
  REFUSE,
  /** Record its suspension, and freeze or thaw its processes to match. */
  APPLY_SUSPENSION,
  /** Write the reason for its stop into its record. */
  SAVE,
  /** Send SIGTERM to each of its own processes that has not been asked to end yet. */
  TERMINATE,
  STOP_SUB_JOBS,
  /** Look at its processes. Answers with {@link Event.Scanned}. */
  SCAN,
  /** Note which processes have outlasted their grace. */
  NAME_SURVIVORS,
  /** Kill its sub-jobs, and its own processes, which must not wait for a sub-slot that is stuck. */
  KILL_SUB_JOBS,
  /** Kill and remove all that is left. Answers with {@link Event.Cleaned} or its failure. */
  DESTROY,
  /** Remove the files of a job that has no processes. Answers with {@link Event.Cleaned}. */
  DISCARD,
  REPORT_STUCK,
  /** Free its slot. */
  RELEASE,
  ANSWER_WRAPPER,
  /** Tell the history and the metrics how it ended. */
  PUBLISH,
  FORGET,
  /** Let other jobs have what it has freed. */
  RESCHEDULE
}
