package allot.core.batch;

import static java.util.stream.Collectors.groupingBy;

import allot.classad.ClassAd;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/**
 * The ads of as many submitted jobs as fit in memory. The room is shared evenly among the users who
 * need it, so that one user's many submissions hide nobody else's.
 *
 * @param leftOut by user, how many jobs have no ad
 */
public record PendingListing(List<ClassAd> ads, Map<String, Long> leftOut) {
  public static PendingListing of(
      List<Segment> jobs,
      Function<Segment, ClassAd> adOf,
      ToLongFunction<ClassAd> size,
      long bytes) {
    List<List<Segment>> users =
        new ArrayList<>(jobs.stream().collect(groupingBy(Segment::uid)).values());
    users.sort(Comparator.comparingInt(List::size));
    PendingListing listing = new PendingListing(new ArrayList<>(), new TreeMap<>());
    long room = bytes;
    for (int i = 0; i < users.size(); i++) {
      long keptForOthers = room - room / (users.size() - i);
      for (Segment segment : users.get(i)) {
        if (room > keptForOthers) {
          ClassAd ad = adOf.apply(segment);
          listing.ads.add(ad);
          room -= size.applyAsLong(ad);
        } else {
          listing.leftOut.merge(segment.batch().submitter().name(), segment.count(), Long::sum);
        }
      }
    }
    return listing;
  }
}
