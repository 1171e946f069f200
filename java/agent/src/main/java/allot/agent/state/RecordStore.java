package allot.agent.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.linux.files.SmallFiles;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One file for each job that waits or runs. Nothing is synced: a record matters only while its
 * processes live, and whatever loses the page cache ends those too.
 */
public final class RecordStore implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(RecordStore.class);
  private static final int COUNTER_VERSION = 1;
  private static final String UNFINISHED = ".new";
  private static final String RETIRED = ".ended";
  private static final String SCRATCH = ".scratch";

  private final Path directory;
  private final RandomAccessFile counter;
  private final Path copies;
  private final Spares spares;

  /** Most short jobs have no copy, and their end should not look for one. */
  private final Set<Long> copied = ConcurrentHashMap.newKeySet();

  private long lastEnded;

  /** Why the last record could not be written, if the disk was full. */
  private volatile List<String> faults = List.of();

  public RecordStore(Path state) throws IOException {
    directory = state.resolve(StateDirectory.RECORDS);
    StateDirectory.makePrivate(directory);
    copies = state.resolve(StateDirectory.RECORD_COPIES);
    StateDirectory.restrict(copies);
    spares = new Spares(state.resolve(StateDirectory.SPARE_RECORDS));
    Path counterFile = state.resolve(StateDirectory.COUNTER);
    lastEnded = readCounter(counterFile);
    counter = new RandomAccessFile(counterFile.toFile(), "rw");
  }

  private static long readCounter(Path file) throws IOException {
    if (!Files.exists(file) || Files.size(file) == 0) {
      return 0;
    }
    try {
      return new Fields(Files.readString(file), COUNTER_VERSION).number("LastJob");
    } catch (Fields.NewerFormatException e) {
      throw e.in(file);
    } catch (IOException e) {
      LOG.warn("{} is damaged ({}), so job numbers start again", file, e.getMessage());
      SmallFiles.write(file.toString(), new byte[0]);
      return 0;
    }
  }

  /** The highest number of any job whose record has been removed. */
  public synchronized long lastEnded() {
    return lastEnded;
  }

  public void write(JobRecord record) throws IOException {
    try {
      replace(fileOf(record.job().number()), record);
      faults = List.of();
    } catch (DiskFullException e) {
      faults = List.of("the last job could not be recorded: " + e.getMessage());
      throw e;
    }
  }

  /** Leaves the file as it was unless all of the record can be written. */
  private void replace(String file, JobRecord record) throws IOException {
    byte[] text = RecordFormat.write(record).getBytes(UTF_8);
    String spare = spares.take().orElse(null);
    try {
      replace(file, spare == null ? file + UNFINISHED : spare, text);
    } catch (IOException e) {
      if (spare == null) {
        throw e;
      }
      replace(file, file + UNFINISHED, text); // the spares may have been deleted
    }
  }

  private static void replace(String file, String draft, byte[] text) throws IOException {
    try {
      SmallFiles.overwrite(draft, text);
      SmallFiles.rename(draft, file);
    } catch (IOException e) {
      SmallFiles.unlink(draft);
      throw DiskFullException.orElse(e);
    }
  }

  /**
   * Keeps a second copy. It is removed before the record is, so one that is found alone stands for
   * a record that was damaged or deleted.
   */
  public void copy(JobRecord record) throws IOException {
    long job = record.job().number();
    copied.add(job);
    StateDirectory.makePrivate(copies);
    replace(copies + "/" + job, record);
  }

  private void removeCopy(long job) throws IOException {
    if (copied.contains(job)) {
      SmallFiles.unlink(copies + "/" + job);
      copied.remove(job);
    }
  }

  public List<String> faults() {
    return faults;
  }

  /** Sets aside the record of a job that is over, until the history has the job. */
  public void retire(long job) throws IOException {
    count(job);
    removeCopy(job);
    Path file = Path.of(fileOf(job));
    try {
      Files.move(file, Path.of(file + RETIRED), StandardCopyOption.ATOMIC_MOVE);
    } catch (NoSuchFileException e) {
      LOG.debug("job {} ended before it had a record", job);
    } catch (IOException e) {
      // A full disk may have no room for the name, and the slot must be freed all the same.
      Files.deleteIfExists(file);
    }
  }

  public void removeRetired(long job) throws IOException {
    if (!spares.keep(fileOf(job) + RETIRED)) {
      SmallFiles.unlink(fileOf(job) + RETIRED);
    }
  }

  /** The jobs that an earlier agent cleared away, and may not have put in the history. */
  public List<JobRecord> readRetired() throws IOException {
    return readEndingIn(RETIRED);
  }

  /** Remembers a job whose scratch directory outlasts it. */
  public void keepScratch(JobRecord record) {
    try {
      replace(fileOf(record.job().number()) + SCRATCH, record);
    } catch (IOException e) {
      LOG.warn(
          "only this agent knows of job {}'s scratch: {}", record.job().number(), e.getMessage());
    }
  }

  public void removeScratch(long job) throws IOException {
    SmallFiles.unlink(fileOf(job) + SCRATCH);
  }

  public List<JobRecord> readScratch() throws IOException {
    return readEndingIn(SCRATCH);
  }

  private List<JobRecord> readEndingIn(String suffix) throws IOException {
    List<JobRecord> records = new ArrayList<>();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, "*" + suffix)) {
      for (Path file : files) {
        try {
          records.add(read(file));
        } catch (Fields.NewerFormatException e) {
          throw e.in(file);
        } catch (IOException e) {
          LOG.warn("{} is damaged ({}), and is removed", file, e.getMessage());
          Files.delete(file);
        }
      }
    }
    records.sort(Comparator.comparingLong(record -> record.job().number()));
    return records;
  }

  private synchronized void count(long job) {
    if (job > lastEnded) {
      try {
        // The number only grows, so each text covers the one before.
        counter.seek(0);
        counter.write(
            new Fields.Writer(COUNTER_VERSION).number("LastJob", job).finish().getBytes(UTF_8));
        lastEnded = job;
      } catch (IOException e) {
        // A slot must be freed even when the disk is full.
        LOG.warn("job {} is not counted in {}: {}", job, StateDirectory.COUNTER, e.getMessage());
      }
    }
  }

  /** Every record in the order of the jobs' numbers. A damaged one is set aside, not deleted. */
  public List<JobRecord> readAll() throws IOException {
    List<Path> files;
    try (Stream<Path> listing = Files.list(directory)) {
      files = listing.toList();
    }
    List<JobRecord> records = new ArrayList<>();
    for (Path file : files) {
      String name = file.getFileName().toString();
      if (name.endsWith(UNFINISHED)) {
        Files.delete(file);
      } else if (name.matches("[0-9]{1,18}")) {
        try {
          records.add(read(file));
        } catch (Fields.NewerFormatException e) {
          throw e.in(file);
        } catch (IOException e) {
          Path aside = file.resolveSibling(name + ".damaged");
          LOG.error("the record {} is damaged ({}); it is now {}", file, e.getMessage(), aside);
          Files.move(file, aside, StandardCopyOption.REPLACE_EXISTING);
          count(Long.parseLong(name));
        }
      }
    }
    for (JobRecord copy : readCopiesMissingFrom(records)) {
      records.add(copy);
      try {
        write(copy);
      } catch (DiskFullException e) {
        LOG.warn("{}", e.getMessage());
      }
    }
    records.sort(Comparator.comparingLong(record -> record.job().number()));
    return records;
  }

  private List<JobRecord> readCopiesMissingFrom(List<JobRecord> records) throws IOException {
    List<JobRecord> recovered = new ArrayList<>();
    if (!Files.isDirectory(copies)) {
      return recovered;
    }
    Set<Long> sound = new HashSet<>();
    records.forEach(record -> sound.add(record.job().number()));
    try (DirectoryStream<Path> files = Files.newDirectoryStream(copies)) {
      for (Path file : files) {
        String name = file.getFileName().toString();
        if (name.endsWith(UNFINISHED)) {
          Files.delete(file);
        }
        if (!name.matches("[0-9]{1,18}")) {
          continue;
        }
        long job = Long.parseLong(name);
        copied.add(job);
        try {
          if (!sound.contains(job)) {
            recovered.add(read(file));
            LOG.warn("job {} has lost its record, and is adopted from the copy {}", job, file);
          }
        } catch (IOException e) {
          LOG.error("the copy {} is damaged as well ({})", file, e.getMessage());
          removeCopy(job);
        }
      }
    }
    return recovered;
  }

  private static JobRecord read(Path file) throws IOException {
    JobRecord record = RecordFormat.read(new String(Files.readAllBytes(file), UTF_8));
    // After a power cut, a spare may have its new name and its old text.
    if (!(file.getFileName() + ".").startsWith(record.job().number() + ".")) {
      throw new IOException("it is of job " + record.job().number());
    }
    return record;
  }

  private String fileOf(long job) {
    return directory + "/" + job;
  }

  @Override
  public void close() throws IOException {
    counter.close();
  }
}
