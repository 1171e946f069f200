package allot.agent.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.linux.files.SmallFiles;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A second copy of each running job's record. It is removed before the record is, so one that is
 * found alone stands for a record that was damaged or deleted.
 */
final class RecordCopies {
  private static final Logger LOG = LoggerFactory.getLogger(RecordCopies.class);

  private final Path directory;

  /** Most short jobs have no copy, and their end should not look for one. */
  private final Set<Long> copied = ConcurrentHashMap.newKeySet();

  RecordCopies(Path state) throws IOException {
    directory = state.resolve(StateDirectory.RECORD_COPIES);
    PrivateDirectories.restrict(directory);
  }

  void write(JobRecord record) throws IOException {
    long job = record.job().number();
    copied.add(job);
    PrivateDirectories.make(directory);
    RecordStore.replace(directory + "/" + job, record);
  }

  void remove(long job) throws IOException {
    if (copied.contains(job)) {
      SmallFiles.unlink(directory + "/" + job);
      copied.remove(job);
    }
  }

  /** The copies of those records that are missing from the list. */
  List<JobRecord> missingFrom(List<JobRecord> records) throws IOException {
    List<JobRecord> recovered = new ArrayList<>();
    if (!Files.isDirectory(directory)) {
      return recovered;
    }
    Set<Long> sound = new HashSet<>();
    records.forEach(record -> sound.add(record.job().number()));
    try (DirectoryStream<Path> files = Files.newDirectoryStream(directory)) {
      for (Path file : files) {
        String name = file.getFileName().toString();
        if (name.endsWith(RecordStore.UNFINISHED)) {
          Files.delete(file);
        }
        if (!name.matches("[0-9]{1,18}")) {
          continue;
        }
        long job = Long.parseLong(name);
        copied.add(job);
        try {
          if (!sound.contains(job)) {
            recovered.add(RecordFormat.read(new String(Files.readAllBytes(file), UTF_8)));
            LOG.warn("job {} has lost its record, and is adopted from the copy {}", job, file);
          }
        } catch (IOException e) {
          LOG.error("the copy {} is damaged as well ({})", file, e.getMessage());
          remove(job);
        }
      }
    }
    return recovered;
  }
}
