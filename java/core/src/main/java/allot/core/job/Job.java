package allot.core.job;

import allot.classad.ClassAd;

/** A request that has been read and numbered. Its ad holds the request and the caller's facts. */
public record Job(long number, ClassAd ad, Origin origin) {
  public Job withAd(ClassAd other) {
    return new Job(number, other, origin);
  }
}
