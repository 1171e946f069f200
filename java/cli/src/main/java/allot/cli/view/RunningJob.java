package allot.cli.view;

import allot.core.topology.CpuSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A running job with its slot, for {@code top}.
 *
 * @param mark the letter that stands for it on the map of cores; a space for a sub-job
 */
record RunningJob(AdView slot, AdView job, char mark) {
  private static final String MARKS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

  /** In the order of the slots, which puts each sub-job after its parent. */
  static List<RunningJob> all(List<AdView> slots, List<AdView> jobs) {
    Map<Long, AdView> byNumber = new HashMap<>();
    jobs.forEach(job -> byNumber.put(job.number("ClusterId"), job));
    Set<Character> taken = new HashSet<>();
    List<RunningJob> running = new ArrayList<>();
    for (AdView slot : slots) {
      // The two lists are a moment apart, so a job may be missing from either.
      AdView job = slot.has("JobId") ? byNumber.get(slot.number("JobId")) : null;
      if (job != null) {
        char mark = job.has("EnclosingSlot") ? ' ' : freeMark(slot.number("JobId"), taken);
        running.add(new RunningJob(slot, job, mark));
      }
    }
    return running;
  }

  /** It follows from the job's number, so that a job keeps it as others come and go. */
  private static char freeMark(long number, Set<Character> taken) {
    for (int i = 0; i < MARKS.length(); i++) {
      char mark = MARKS.charAt(Math.floorMod(number - 1 + i, MARKS.length()));
      if (taken.add(mark)) {
        return mark;
      }
    }
    return '+';
  }

  boolean isSubJob() {
    return mark == ' ';
  }

  static CpuSet cpusOf(AdView slot) {
    return CpuSet.parse(slot.text("AssignedCpus"));
  }

  List<String> cardIds() {
    String ids = slot.text(slot.has("AssignedGPUs") ? "AssignedGPUs" : "AssignedGPU");
    return ids.isEmpty() ? List.of() : List.of(ids.split(",", -1));
  }
}
