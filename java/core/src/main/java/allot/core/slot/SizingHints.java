package allot.core.slot;

import allot.core.knob.Variable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The variables from which programs choose how many threads or ranks to start. Few are set, since a
 * library's own variable overrides the OMP_NUM_THREADS that a script or a worker pool chooses.
 *
 * @param capped to set unless they hold a number that is no larger
 * @param unsetAbove to remove if they hold a larger number
 * @param raised to increase if they hold a smaller number
 * @param defaults to set unless the caller has
 * @param renamed the new name of a variable whose old name would hide the new one
 * @param prepended an option to add to a list, where it wins over a larger value of the caller's
 */
public record SizingHints(
    Map<String, Number> capped,
    Map<String, Long> unsetAbove,
    Map<String, Long> raised,
    Map<String, String> defaults,
    Map<String, String> renamed,
    Map<String, String> prepended) {

  /**
   * Counts that pilots and users set. Without one, its library follows OMP_NUM_THREADS or the
   * affinity. Lowering it instead would override the script, and OpenBLAS hangs when it asks OpenMP
   * for more than OMP_THREAD_LIMIT.
   */
  private static final List<String> INHERITED_COUNTS = Variable.INHERITED_THREAD_COUNTS.names();

  /** numexpr prints an error, and runs one thread, if OMP_NUM_THREADS is above this limit. */
  private static final String NUMEXPR_LIMIT = Variable.NUMEXPR_MAX_THREADS.key();

  private static final long NUMEXPR_DEFAULT_LIMIT = 64;

  /**
   * The hints for a job that should run this many threads or ranks.
   *
   * @param configured STARTER_NUM_THREADS_ENV_VARS
   * @param ownsCpuset whether the kernel shows the job its own CPUs and no others
   */
  static SizingHints of(List<String> configured, long count, boolean ownsCpuset) {
    Map<String, Number> capped = new LinkedHashMap<>();
    configured.forEach(name -> capped.put(name, count));
    Map<String, Long> unsetAbove = new LinkedHashMap<>();
    INHERITED_COUNTS.forEach(name -> unsetAbove.put(name, count));
    unsetAbove.keySet().removeAll(capped.keySet());

    Map<String, String> defaults = openMpi(count, ownsCpuset);
    if (count > NUMEXPR_DEFAULT_LIMIT) {
      defaults.put(NUMEXPR_LIMIT, Long.toString(count));
    }
    return new SizingHints(
        capped, unsetAbove, Map.of(NUMEXPR_LIMIT, count), defaults, Map.of(), Map.of());
  }

  /**
   * mpirun counts the cores of its cpuset, refuses more ranks than that, and binds them there
   * whatever its own affinity is. Version 4 reads OMPI_*, and version 5 PRTE_*.
   */
  private static Map<String, String> openMpi(long ranks, boolean ownsCpuset) {
    Map<String, String> parameters = new LinkedHashMap<>();
    Variable.MPI_SLOTS.names().forEach(name -> parameters.put(name, Long.toString(ranks)));
    List<String> oversubscribe = Variable.MPI_OVERSUBSCRIBE.names();
    parameters.put(oversubscribe.get(0), "1");
    parameters.put(oversubscribe.get(1), ":oversubscribe");
    if (!ownsCpuset) {
      Variable.MPI_BINDING.names().forEach(name -> parameters.put(name, "none"));
    }
    return parameters;
  }
}
