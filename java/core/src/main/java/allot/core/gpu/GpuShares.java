package allot.core.gpu;

import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.core.resource.Share;

/** How much of a card a job takes, when it asks for a fraction or for an amount of memory. */
public final class GpuShares {
  /** The job's attribute for {@code --gpu-memory}, in MiB. */
  public static final String MEMORY = "WantGPUsMemory";

  private GpuShares() {}

  /** The MiB that a job asks for; 0 if it asks by count. */
  public static long memoryWanted(ClassAd job) {
    return job.lookup(MEMORY) instanceof Expr.Literal size
        ? (long) Math.ceil(Math.max(0, size.value().number().orElse(0)))
        : 0;
  }

  /**
   * The thousandths that a job would take of a card: more than a whole, if the card is too small.
   *
   * @param asked the thousandths of its request, which count unless it asks by size
   */
  public static long partOf(ClassAd card, ClassAd job, long asked) {
    long wanted = memoryWanted(job);
    long part = wanted > 0 ? partWith(wanted, Card.number(card, Card.MEMORY)) : asked;
    return Card.isExclusive(card) ? Math.max(part, Share.WHOLE) : part;
  }

  /** The thousandths of a card that hold so much memory. */
  public static long partWith(long mib, long cardMib) {
    return mib > cardMib ? Share.WHOLE + 1 : (mib * Share.WHOLE + cardMib - 1) / cardMib;
  }

  /** The MiB that come with so many thousandths of a card; -1 if its memory is not known. */
  public static long memoryOf(ClassAd card, long thousandths) {
    long mib = Card.number(card, Card.MEMORY);
    return mib <= 0 ? -1 : mib * Math.min(thousandths, Share.WHOLE) / Share.WHOLE;
  }
}
