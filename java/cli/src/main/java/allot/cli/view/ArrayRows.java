package allot.cli.view;

import allot.core.job.JobSelector;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Joins the ads of each array into one row of {@code allot queue}. */
final class ArrayRows {
  private ArrayRows() {}

  /** A row's ads, in the order of their numbers. */
  static List<List<AdView>> of(List<AdView> jobs, boolean joinArrays) {
    Map<Long, List<AdView>> rows = new LinkedHashMap<>();
    for (AdView job : jobs) {
      long key = joinArrays && job.has("ArrayId") ? job.number("ArrayId") : job.number("ClusterId");
      rows.computeIfAbsent(key, row -> new ArrayList<>(1)).add(job);
    }
    return List.copyOf(rows.values());
  }

  static long last(AdView jobs) {
    return jobs.number(jobs.has("LastClusterId") ? "LastClusterId" : "ClusterId");
  }

  /** How many jobs an ad stands for. */
  static long count(AdView jobs) {
    return last(jobs) - jobs.number("ClusterId") + 1;
  }

  static String numbers(List<AdView> row) {
    return new JobSelector.Range(row.get(0).number("ClusterId"), last(row.get(row.size() - 1)))
        .toString();
  }
}
