package allot.cli.slurm;

import allot.cli.view.AdView;
import allot.core.InputException;
import allot.core.job.EndCause;
import allot.core.job.JobSelector;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * A job as Slurm would show it.
 *
 * @param indices in its array, if it is in one; several for a row of waiting tasks
 */
record SlurmJob(AdView ad, long number, List<Long> indices, State state) {
  static final String PARTITION = "allot";

  private static final int RUNNING = 2;
  private static final int SUSPENDED = 7;

  enum State {
    PENDING("PD"),
    RUNNING("R"),
    SUSPENDED("S"),
    COMPLETED("CD"),
    FAILED("F"),
    CANCELLED("CA"),
    TIMEOUT("TO"),
    OUT_OF_MEMORY("OOM"),
    PREEMPTED("PR"),
    NODE_FAIL("NF");

    /** Slurm's other states, which no job here is ever in. */
    private static final String OTHERS =
        "CG|COMPLETING|CF|CONFIGURING|BF|BOOT_FAIL|DL|DEADLINE|RQ|REQUEUED|RS|RESIZING|ST|STOPPED";

    final String code;

    State(String code) {
      this.code = code;
    }

    boolean hasEnded() {
      return compareTo(COMPLETED) >= 0;
    }

    /** From names and codes; none, or {@code all}, means every state. */
    static List<State> parse(List<String> words) throws InputException {
      List<State> states = new ArrayList<>();
      for (String word : words.isEmpty() ? List.of("all") : words) {
        String upper = word.toUpperCase(Locale.ROOT);
        int before = states.size();
        for (State state : values()) {
          if (List.of("ALL", state.code, state.name()).contains(upper)) {
            states.add(state);
          }
        }
        if (states.size() == before && !upper.matches(OTHERS)) {
          throw new InputException("Invalid job state specified: " + word);
        }
      }
      return states;
    }

    static State of(AdView ad) {
      if (!ad.has("EndCause")) {
        long status = ad.number("JobStatus");
        return status == SlurmJob.RUNNING
            ? RUNNING
            : status == SlurmJob.SUSPENDED ? SUSPENDED : PENDING;
      }
      if (!JobSelector.hasFailed(ad.ad())) {
        return COMPLETED;
      }
      return switch (EndCause.of(ad.text("EndCause")).orElse(EndCause.STOPPED)) {
        case CANCELLED -> CANCELLED;
        case TIME_LIMIT -> TIMEOUT;
        case MEMORY, MEMORY_SHORTAGE, GPU_MEMORY -> OUT_OF_MEMORY;
        case PREEMPTED, PREEMPT_POLICY, DRAINED -> PREEMPTED;
        case UNSEEN -> NODE_FAIL;
        default -> FAILED;
      };
    }
  }

  /** The number of its array's first job, or else its own. */
  long arrayId() {
    return indices.isEmpty() ? number : ad.number("ArrayId");
  }

  String taskIds() {
    String limit = ad.text(ArraySpec.ATTRIBUTE).replaceFirst("^[^%]*", "");
    return ArraySpec.format(indices) + (indices.size() > 1 ? limit : "");
  }

  /** Such as 12, 12_3 or 12_[4-9%2]. */
  String id() {
    if (indices.isEmpty()) {
      return Long.toString(number);
    }
    return arrayId() + "_" + (indices.size() > 1 ? "[" + taskIds() + "]" : taskIds());
  }

  String name() {
    return JobSelector.nameOf(ad.ad());
  }

  String user() {
    return ad.text("Owner");
  }

  boolean isOwn() {
    return user().equals(System.getProperty("user.name"));
  }
}
