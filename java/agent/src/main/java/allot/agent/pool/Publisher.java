package allot.agent.pool;

import allot.agent.engine.Engine;
import allot.agent.report.Listings;
import allot.classad.ClassAd;
import allot.core.job.Origin;
import allot.core.pool.Advert;
import allot.core.pool.EtcdKeys;
import allot.core.pool.PoolSettings;
import allot.core.pool.Shape;
import allot.core.pool.Transaction;
import allot.core.slot.Allocations;
import allot.core.slot.PoolAds;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;

/** Keeps this machine's slots and shape in etcd: soon after a change, and never for each job. */
final class Publisher {
  private static final long SHORTEST_GAP_MILLIS = 500;

  /** The use and the ages of jobs change with no event. */
  private static final long REFRESH_MILLIS = 30_000;

  private static final long IDLE_REFRESH_MILLIS = 600_000;

  /** etcd keeps every value until it is compacted, so a busy machine publishes less often. */
  private static final long BYTES_A_SECOND = 1024;

  private static final long BURST_MILLIS = 60_000;

  private final Engine jobs;
  private final PoolSettings settings;
  private List<Object> published = List.of();
  private long publishedAt = Inbox.millis() - REFRESH_MILLIS;
  private volatile boolean compressed;

  /** When the bytes written so far will have been earned. One worker at a time sets it. */
  private volatile long paidAt = Inbox.millis();

  Publisher(Engine jobs, PoolSettings settings) {
    this.jobs = jobs;
    this.settings = settings;
  }

  /** Whatever etcd had may be gone, or may not have arrived. */
  void invalidate() {
    published = List.of();
  }

  /** Values are compressed only while every machine can read them. */
  void compress(boolean allowed) {
    if (compressed != allowed) {
      compressed = allowed;
      invalidate();
    }
  }

  boolean isDue() {
    long age = Inbox.millis() - publishedAt;
    long refresh = jobs.allocations().claims().isEmpty() ? IDLE_REFRESH_MILLIS : REFRESH_MILLIS;
    return paidAt - Inbox.millis() < BURST_MILLIS
        && (age >= refresh || (age >= SHORTEST_GAP_MILLIS && !state().equals(published)));
  }

  private List<Object> state() {
    Allocations allocations = jobs.allocations();
    return List.of(
        allocations.machine(),
        allocations.claims().stream().map(claim -> claim.job().number()).toList(),
        jobs.schedulerState().backlog().size(),
        jobs.schedulerState().calendar().drain());
  }

  /** Takes what is needed on the loop's thread. The result is for a worker to call. */
  Supplier<Advert> capture() {
    published = state();
    publishedAt = Inbox.millis();
    return peek();
  }

  /** The same, for an advert that will not be published. */
  Supplier<Advert> peek() {
    Allocations allocations = jobs.allocations();
    List<ClassAd> slots = new Listings(jobs).slots(Origin.ANYWHERE);
    long waiting = jobs.schedulerState().backlog().size();
    boolean draining = jobs.schedulerState().calendar().drain().isPresent();
    return () ->
        PoolAds.of(
            settings.name(), allocations, slots, waiting, draining, jobs.services().clock().now());
  }

  void write(Store store, Advert advert, Shape shape) throws IOException {
    EtcdKeys keys = settings.keys();
    String slots = compressed ? Compression.compress(advert.text()) : advert.text();
    store.commit(
        new Transaction(
            List.of(),
            List.of(
                Transaction.Change.put(keys.advert(settings.name()), slots),
                Transaction.Change.put(keys.shape(settings.name()), shape.text()))));
    paidAt = Math.max(paidAt, Inbox.millis()) + slots.length() * 1000L / BYTES_A_SECOND;
  }
}
