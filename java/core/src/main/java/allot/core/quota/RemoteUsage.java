package allot.core.quota;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The rest of a pool, as one machine sees it. Amounts are in thousandths.
 *
 * @param promised what machines that are ahead of this one in line are waiting for
 * @param caps the lowest that any other machine gives each meter
 * @param weight the SLOT_WEIGHT of the other machines together
 * @param outage why the pool cannot be asked, for which every job under a cap waits
 */
public record RemoteUsage(
    Map<Meter, Long> charged,
    Map<Meter, Long> promised,
    Map<Meter, Long> caps,
    long weight,
    @Nullable String outage) {
  public static final RemoteUsage NONE = new RemoteUsage(Map.of(), Map.of(), Map.of(), 0, null);

  /** In place of a cap that the other machines may have set, until they have been heard. */
  public static final long UNKNOWN_CAP = Long.MAX_VALUE;

  public RemoteUsage {
    charged = Map.copyOf(charged);
    promised = Map.copyOf(promised);
    caps = Map.copyOf(caps);
  }

  /** The cap that the other machines put on a meter, by its name or by default. */
  @Nullable Long capOf(Meter meter) {
    for (Meter each : caps.isEmpty() ? List.<Meter>of() : meter.coveredBy()) {
      Long cap = caps.get(each);
      if (cap != null) {
        return cap;
      }
    }
    return null;
  }
}
