package allot.agent.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.classad.ClassAd;
import allot.core.job.Privacy;
import allot.linux.files.Directories;
import allot.linux.files.SmallFiles;
import allot.linux.process.Self;
import allot.linux.sys.Stat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The files in which a job can read its ads and features. Only the agent can write them. */
public final class JobFiles {
  private static final String JOB_AD = ".job.ad";
  private static final String MACHINE_AD = ".machine.ad";

  private final String jobs;
  private final String machineFeatures;
  private final Spares spares;

  /** Kept so that they can be written again if the state directory is deleted. */
  private final Map<String, OptionalLong> machineValues = new ConcurrentHashMap<>();

  public JobFiles(Path state) throws IOException {
    jobs = state + "/" + StateDirectory.JOBS;
    machineFeatures = state + "/" + StateDirectory.MACHINE_FEATURES;
    makeDirectories(state);
    spares = new Spares(state.resolve(StateDirectory.SPARE_JOBS));
  }

  /** Makes those that are missing, as after a cleaning of /tmp. */
  public static void makeDirectories(Path state) throws IOException {
    for (String name : List.of("", StateDirectory.JOBS, StateDirectory.MACHINE_FEATURES)) {
      if (!Files.isDirectory(state.resolve(name))) {
        SmallFiles.mkdir(state.resolve(name).toString());
      }
    }
  }

  public String machineFeatures() {
    return machineFeatures;
  }

  public String features(long job) {
    return jobs + "/" + job;
  }

  public String jobAd(long job) {
    return features(job) + "/" + JOB_AD;
  }

  public String machineAd(long job) {
    return features(job) + "/" + MACHINE_AD;
  }

  public void write(long job, ClassAd jobAd, ClassAd slotAd, Map<String, Long> features)
      throws IOException {
    Map<String, byte[]> files = contents(jobAd, slotAd, features);
    String directory = features(job);
    try {
      restoreMachineFeatures();
      if (!reuseSpare(directory, files)) {
        SmallFiles.mkdir(directory);
        SmallFiles.overwriteAll(directory, files);
      }
    } catch (IOException e) {
      throw DiskFullException.orElse(e);
    }
  }

  /** A job with the agent's own uid may have left its directory in any state. */
  private boolean reuseSpare(String directory, Map<String, byte[]> files) throws IOException {
    String spare = spares.take().orElse(null);
    if (spare == null) {
      return false;
    }
    try {
      Stat left = Stat.of(spare);
      if (left != null && left.uid() == Self.uid() && (left.mode() & 0777) == 0755) {
        SmallFiles.overwriteAll(spare, files);
        SmallFiles.rename(spare, directory);
        return true;
      }
    } catch (IOException e) {
      // A new directory will do.
    }
    Directories.removeTree(Path.of(spare));
    return false;
  }

  /** As {@link #write}, for a job that may be reading them. */
  public void rewrite(long job, ClassAd jobAd, ClassAd slotAd, Map<String, Long> features)
      throws IOException {
    for (Map.Entry<String, byte[]> file : contents(jobAd, slotAd, features).entrySet()) {
      replace(features(job), file.getKey(), file.getValue());
    }
  }

  private static Map<String, byte[]> contents(
      ClassAd jobAd, ClassAd slotAd, Map<String, Long> features) {
    Map<String, byte[]> files = new HashMap<>();
    // Every user can read it: one that the owner alone could read, the owner could also write.
    files.put(JOB_AD, Privacy.redact(jobAd).toLong().getBytes(UTF_8));
    files.put(MACHINE_AD, slotAd.toLong().getBytes(UTF_8));
    features.forEach((name, value) -> files.put(name, line(value)));
    return files;
  }

  public void writeMachineFeatures(Map<String, Long> features) throws IOException {
    for (Map.Entry<String, Long> feature : features.entrySet()) {
      reviseMachineFeatures(Map.of(feature.getKey(), OptionalLong.of(feature.getValue())));
    }
  }

  private synchronized void restoreMachineFeatures() throws IOException {
    for (Map.Entry<String, OptionalLong> feature : machineValues.entrySet()) {
      if (feature.getValue().isPresent()
          && Files.notExists(Path.of(machineFeatures, feature.getKey()))) {
        revise(machineFeatures, feature.getKey(), feature.getValue());
      }
    }
  }

  public synchronized void reviseMachineFeatures(Map<String, OptionalLong> features)
      throws IOException {
    machineValues.putAll(features);
    for (Map.Entry<String, OptionalLong> feature : features.entrySet()) {
      revise(machineFeatures, feature.getKey(), feature.getValue());
    }
  }

  public void reviseFeature(long job, String name, OptionalLong value) throws IOException {
    revise(features(job), name, value);
  }

  /** The lines that a job's wrapper prints as they come. */
  public String notices(long job) {
    return features(job) + "/notices";
  }

  public void addNotice(long job, String notice) throws IOException {
    if (Files.notExists(Path.of(notices(job)))) {
      SmallFiles.write(notices(job), new byte[0]); // readable whatever the agent's umask
    }
    Files.writeString(Path.of(notices(job)), notice + "\n", StandardOpenOption.APPEND);
  }

  /** Tells a wrapper that its job was stopped, even if the agent has gone by the job's end. */
  public String stopFile(long job) {
    return features(job) + "/.stopped";
  }

  public void noteStop(long job) throws IOException {
    SmallFiles.write(stopFile(job), new byte[0]);
  }

  /** Notes that something has been done for a job, and returns whether that is news. */
  public boolean mark(long job, String name) throws IOException {
    return Path.of(features(job), "." + name).toFile().createNewFile();
  }

  public void unmark(long job, String name) throws IOException {
    Files.deleteIfExists(Path.of(features(job), "." + name));
  }

  /** Replaces a file whole, since running jobs may be reading it, or with no value removes it. */
  private static void revise(String directory, String name, OptionalLong value) throws IOException {
    if (value.isEmpty()) {
      Files.deleteIfExists(Path.of(directory, name));
    } else {
      replace(directory, name, line(value.getAsLong()));
    }
  }

  private static void replace(String directory, String name, byte[] contents) throws IOException {
    Path unfinished = Path.of(directory, "." + name);
    try {
      SmallFiles.write(unfinished.toString(), contents);
      Files.move(unfinished, Path.of(directory, name), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw DiskFullException.orElse(e);
    }
  }

  public void remove(long job) throws IOException {
    if (!spares.keep(features(job))) {
      Directories.removeTree(Path.of(features(job)));
    }
  }

  /** Removes whatever an earlier agent left that is not one of these jobs'. */
  public void removeAllBut(Set<String> numbers) throws IOException {
    try (Stream<Path> listing = Files.list(Path.of(jobs))) {
      for (Path directory : listing.toList()) {
        if (!numbers.contains(directory.getFileName().toString())) {
          Directories.removeTree(directory);
        }
      }
    }
  }

  private static byte[] line(long value) {
    return (value + "\n").getBytes(UTF_8);
  }
}
