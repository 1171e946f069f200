package allot.linux.enforce;

import allot.linux.enforce.Mapping.FileId;
import allot.linux.host.MemoryInfo;
import allot.linux.host.SharedMemory;
import allot.linux.process.ProcessId;
import allot.linux.sys.Stat;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Charges a job for the shared memory that it has filled, as a memory cgroup would: the System V
 * segments that it made, and the growth of its user's files in /dev/shm. Growth is charged only if
 * no other process can write to the file, and the job either can or has just written that much.
 */
final class SharedCharges {
  /** Smaller changes are not looked into, and the kernel's counters are no more exact. */
  private static final long STEP_BYTES = 1 << 20;

  /** A file's times come from a clock that lags by up to a tick. */
  private static final long TICK_MILLIS = 10;

  private static final long RECENT_NANOS = 10_000_000;

  private record MachineReading(long takenAt, long sharedBytes, long doneNanos) {
    static volatile @Nullable MachineReading last;
  }

  /** A file's size when it was last seen, and how much of that is the job's. */
  private record Charge(long size, long bytes) {}

  private final ProcessId first;
  private final @Nullable ProcessId wrapper;
  private final Map<FileId, Charge> files = new HashMap<>();
  private final Map<Long, Long> segments = new HashMap<>();

  /** The part of the above that ended sub-jobs were charged for. */
  private final Set<FileId> inheritedFiles = new HashSet<>();

  private final Set<Long> inheritedSegments = new HashSet<>();

  // As they were at the last look. An adopted job's first look only sets them.
  private long lookedAt = Long.MAX_VALUE;
  private long machineBytes;
  private long mappedBytes;
  private long writtenBytes;

  /** Whether the machine's figure has changed by less than a step, perhaps through this job. */
  private boolean unexplained;

  private boolean inheritedSinceLook;
  private long readAtNanos = System.nanoTime();

  SharedCharges(EnclosureSpec spec) {
    first = spec.process();
    wrapper = spec.supervisor();
  }

  synchronized void begin() throws IOException {
    lookedAt = System.currentTimeMillis();
    machineBytes = MemoryInfo.now().sharedBytes();
    readAtNanos = System.nanoTime();
    writtenBytes = SharedFiles.bytesWritten(Set.of(first.pid()));
  }

  /**
   * Brings the charges up to date.
   *
   * @param mapped the shared memory that is resident in the job's processes
   * @param always whether to look although nothing seems to have changed
   */
  synchronized void update(Set<Integer> pids, long mapped, boolean always) throws IOException {
    long written = SharedFiles.bytesWritten(pids);
    MachineReading reading = readMachine(false);
    long machine = reading.sharedBytes();
    inheritedSinceLook = false;
    if (always
        || Math.abs(machine - machineBytes) >= STEP_BYTES
        || Math.abs(mapped - mappedBytes) >= STEP_BYTES) {
      chargeSegments(pids);
      chargeFiles(pids, written - writtenBytes, mapped - mappedBytes);
      mappedBytes = mapped;
    } else if (machine != machineBytes) {
      unexplained = true;
      return; // until it adds up to a step
    }
    unexplained = false;
    lookedAt = reading.takenAt();
    machineBytes = machine;
    writtenBytes = written;
  }

  /**
   * Whether an update would change nothing.
   *
   * @param idleUntil the {@link System#nanoTime} until which the job has not run since the last
   */
  synchronized boolean holdWhileIdle(long idleUntil) throws IOException {
    MachineReading reading = readMachine(true);
    boolean isAnothers =
        reading.doneNanos() - idleUntil < 0
            && !unexplained
            && files.isEmpty()
            && segments.isEmpty();
    if (isAnothers || reading.sharedBytes() == machineBytes) {
      // What others do meanwhile must not hide what this job fills when it wakes.
      lookedAt = reading.takenAt();
      machineBytes = reading.sharedBytes();
    }
    return Math.abs(reading.sharedBytes() - machineBytes) < STEP_BYTES && !inheritedSinceLook;
  }

  /** Idle jobs are sampled many at a time, and can share a reading that is newer than their own. */
  private MachineReading readMachine(boolean mayShare) throws IOException {
    MachineReading reading = MachineReading.last;
    if (!mayShare
        || reading == null
        || reading.doneNanos() - readAtNanos <= 0
        || System.nanoTime() - reading.doneNanos() > RECENT_NANOS) {
      long now = System.currentTimeMillis();
      reading = new MachineReading(now, MemoryInfo.now().sharedBytes(), System.nanoTime());
      MachineReading.last = reading;
    }
    readAtNanos = System.nanoTime();
    return reading;
  }

  private void chargeSegments(Set<Integer> pids) throws IOException {
    Set<Long> known = Set.copyOf(segments.keySet());
    segments.clear();
    for (SharedMemory.Segment segment : SharedMemory.segments()) {
      if (known.contains(segment.id()) || pids.contains(segment.creator())) {
        segments.put(segment.id(), segment.bytes());
      }
    }
    inheritedSegments.retainAll(segments.keySet());
  }

  private void chargeFiles(Set<Integer> pids, long written, long newlyMapped) throws IOException {
    Map<FileId, Stat> found = SharedFiles.openForWriting(pids);
    Set<FileId> writable = SharedFiles.mappedForWriting(pids);
    writable.addAll(found.keySet());
    Stat owner = Stat.of("/proc/" + first.pid());
    if (owner == null || (writable.isEmpty() && files.isEmpty() && written < STEP_BYTES / 2)) {
      return;
    }
    found.putAll(SharedFiles.named());
    Map<FileId, Long> growth = growthOf(found, owner.uid());
    if (written < STEP_BYTES / 2) {
      growth.keySet().retainAll(writable);
    }
    // A file that was there before may have been filled by a process that has gone since.
    long touched = Math.max(0, written) + Math.max(0, newlyMapped);
    growth.entrySet().removeIf(file -> isAnothers(file.getKey()) && file.getValue() > 2 * touched);
    if (!growth.isEmpty()) {
      Set<Integer> ours = new HashSet<>(pids);
      ours.add(wrapper == null ? first.pid() : wrapper.pid());
      growth.keySet().removeAll(SharedFiles.writableByOthers(owner.uid(), ours));
    }
    long grown = growth.values().stream().mapToLong(Long::longValue).sum();
    if (Math.abs(written - grown) > grown / 8) {
      growth.keySet().retainAll(writable);
    }

    // One that has lost its name and is only mapped counts with the mappings, unless it is
    // another's.
    files
        .entrySet()
        .removeIf(
            file ->
                !found.containsKey(file.getKey())
                    && (file.getValue().bytes() > 0 || !writable.contains(file.getKey())));
    found.forEach(
        (id, file) -> {
          if (files.containsKey(id) || writable.contains(id) || growth.containsKey(id)) {
            long bytes = chargeFor(id) + growth.getOrDefault(id, 0L);
            files.put(id, new Charge(file.bytes(), Math.min(file.bytes(), bytes)));
          }
        });
    inheritedFiles.retainAll(files.keySet());
  }

  private Map<FileId, Long> growthOf(Map<FileId, Stat> found, int uid) throws IOException {
    long rise = MemoryInfo.now().sharedBytes() - machineBytes;
    Map<FileId, Long> growth = new HashMap<>();
    found.forEach(
        (id, file) -> {
          Charge known = files.get(id);
          // An old file that has merely been touched has added nothing to the machine's figure.
          boolean isNew =
              file.changedAt() + TICK_MILLIS >= lookedAt
                  && file.bytes() <= rise + rise / 8 + STEP_BYTES;
          long bytes = known != null ? file.bytes() - known.size() : isNew ? file.bytes() : 0;
          if (bytes > 0 && file.uid() == uid) {
            growth.put(id, bytes);
          }
        });
    return growth;
  }

  private boolean isAnothers(FileId file) {
    return files.containsKey(file) && chargeFor(file) == 0;
  }

  private long chargeFor(FileId file) {
    Charge charge = files.get(file);
    return charge == null ? 0 : charge.bytes();
  }

  /** Whether a mapping's pages are counted here, or are somebody else's. */
  synchronized boolean covers(Mapping mapping) {
    return mapping.isNamed() || files.containsKey(mapping.file());
  }

  synchronized long bytes() {
    return bytesOf(files.keySet(), segments.keySet());
  }

  synchronized long inheritedBytes() {
    return bytesOf(inheritedFiles, inheritedSegments);
  }

  private long bytesOf(Set<FileId> someFiles, Set<Long> someSegments) {
    long bytes = 0;
    for (FileId file : someFiles) {
      bytes += chargeFor(file);
    }
    for (long segment : someSegments) {
      bytes += segments.getOrDefault(segment, 0L);
    }
    return bytes;
  }

  /** The sub-job has ended, so nothing else uses its charges. */
  synchronized void inherit(SharedCharges subJob) {
    inheritedSinceLook = true;
    subJob.files.forEach(
        (id, charge) -> {
          if (charge.bytes() > 0) {
            files.merge(id, charge, (ours, its) -> ours.bytes() >= its.bytes() ? ours : its);
            inheritedFiles.add(id);
          }
        });
    subJob.segments.forEach(segments::putIfAbsent);
    inheritedSegments.addAll(subJob.segments.keySet());
  }
}
