package allot.core.gpu;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What one card or MIG instance is doing.
 *
 * @param percent of the time that it ran a kernel; {@link #UNKNOWN} for a MIG instance
 * @param xids the errors that its physical card has raised since the last reading
 * @param isIdle only if that is known, since a policy may end a job for it
 */
public record Reading(
    long percent, long usedMib, List<Client> clients, List<Long> xids, boolean isIdle) {
  public static final long UNKNOWN = -1;

  /** Those that a faulty program raises, and memory errors that the card has dealt with itself. */
  private static final Set<Long> HARMLESS_XIDS =
      Set.of(8L, 11L, 13L, 31L, 43L, 45L, 63L, 68L, 92L, 94L, 109L);

  /** More than a desktop needs, or than NVML leaves unexplained on an empty card. */
  private static final long DESKTOP_MIB = 2048;

  /** The driver keeps some memory on an unused MIG instance, but less than this. */
  private static final long EMPTY_MIB = 128;

  /** Where use cannot be measured, only a card that no process has open is known to be idle. */
  public Reading(long percent, long usedMib, List<Client> clients, List<Long> xids) {
    this(
        percent,
        usedMib,
        clients,
        xids,
        percent == 0 || (percent == UNKNOWN && clients.isEmpty() && usedMib < EMPTY_MIB));
  }

  /**
   * A process that has the card open. Its percentage too may be {@link #UNKNOWN}.
   *
   * @param mib 0 where the driver cannot tell
   * @param draws whether it uses the card for graphics
   */
  public record Client(int pid, long mib, long percent, boolean draws) {}

  /** With these of its processes, and only their memory. */
  public Reading only(List<Client> some) {
    return new Reading(percent, some.stream().mapToLong(Client::mib).sum(), some, xids);
  }

  /**
   * Whether all this leaves the card unfit for a job.
   *
   * @param toleratedMib what processes that compute may hold together
   * @param exclusive whether the first of them shuts out any other
   */
  public boolean occupies(long toleratedMib, boolean exclusive) {
    List<Client> computing = clients.stream().filter(client -> !client.draws()).toList();
    long mib =
        computing.stream().mapToLong(each -> each.mib() > 0 ? each.mib() : DESKTOP_MIB).sum();
    return mib > (exclusive ? 0 : toleratedMib) || usedMib > Math.max(toleratedMib, DESKTOP_MIB);
  }

  public Optional<Long> hardwareXid() {
    return xids.stream().filter(xid -> !HARMLESS_XIDS.contains(xid)).findFirst();
  }

  /**
   * The part of it that is these processes' doing. Work that none of the card's holders accounts
   * for may be theirs too: an MPS server's, a container's, or their own under other process ids.
   *
   * @param holders the processes of all the jobs that hold the card
   */
  public Reading of(Set<Integer> pids, Set<Integer> holders) {
    List<Client> own = clients.stream().filter(client -> pids.contains(client.pid())).toList();
    boolean measured = own.stream().allMatch(client -> client.percent() != UNKNOWN);
    long theirs = measured ? Math.min(100, own.stream().mapToLong(Client::percent).sum()) : UNKNOWN;
    if (!own.isEmpty() && (percent == 0 || own.size() == clients.size())) {
      theirs = percent;
    }
    Reading part = new Reading(theirs, own.stream().mapToLong(Client::mib).sum(), own, xids);
    boolean explained =
        isIdle
            || (!clients.isEmpty()
                && clients.stream()
                    .allMatch(client -> client.percent() == 0 || holders.contains(client.pid())));
    return new Reading(theirs, part.usedMib, own, xids, part.isIdle && explained);
  }
}
