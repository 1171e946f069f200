package allot.core.pool;

import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;

/**
 * One machine's own charges, requests and caps, at one moment. Meters go by their keys.
 *
 * @param held by running jobs
 * @param asks the jobs that have a claim here and no answer from the pool yet, oldest first
 * @param wanted by the first job on each meter that only the rest of the pool holds back
 * @param configured the meters that the configuration caps by name
 * @param ownCap gives the configuration's cap on any meter, those of defaults included
 */
public record LocalState(
    long weight,
    Map<String, Long> held,
    List<Ask> asks,
    Map<String, Long> wanted,
    Set<String> configured,
    Function<String, OptionalLong> ownCap) {

  /** A job's request to the pool. No id is used twice, even if the job asks again. */
  public record Ask(long id, Map<String, Long> charges) {}

  /**
   * The lower of this machine's cap on a meter and the others'; {@code Long.MAX_VALUE} for none.
   */
  long lowestCap(String meter, Map<String, Long> others) {
    return Math.min(
        ownCap.apply(meter).orElse(Long.MAX_VALUE), Caps.of(others, meter).orElse(Long.MAX_VALUE));
  }
}
