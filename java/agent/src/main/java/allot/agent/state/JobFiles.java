package allot.agent.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.classad.ClassAd;
import allot.linux.files.Directories;
import allot.linux.files.SmallFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The files in which a job can read its ads and features. Only the agent can write them. */
public final class JobFiles {
  private final String jobs;
  private final String machineFeatures;

  public JobFiles(Path state) throws IOException {
    jobs = state + "/" + StateDirectory.JOBS;
    machineFeatures = state + "/" + StateDirectory.MACHINE_FEATURES;
    for (String directory : List.of(jobs, machineFeatures)) {
      if (!Files.isDirectory(Path.of(directory))) {
        SmallFiles.mkdir(directory);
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
    return features(job) + "/.job.ad";
  }

  public String machineAd(long job) {
    return features(job) + "/.machine.ad";
  }

  public void write(long job, ClassAd jobAd, ClassAd slotAd, Map<String, Long> features)
      throws IOException {
    String directory = features(job);
    SmallFiles.mkdir(directory);
    SmallFiles.write(jobAd(job), jobAd.toLong().getBytes(UTF_8));
    SmallFiles.write(machineAd(job), slotAd.toLong().getBytes(UTF_8));
    for (Map.Entry<String, Long> feature : features.entrySet()) {
      SmallFiles.write(directory + "/" + feature.getKey(), line(feature.getValue()));
    }
  }

  /** Replaces each file whole, since running jobs may be reading it. */
  public void writeMachineFeatures(Map<String, Long> features) throws IOException {
    Path unfinished = Path.of(machineFeatures, ".new");
    for (Map.Entry<String, Long> feature : features.entrySet()) {
      SmallFiles.write(unfinished.toString(), line(feature.getValue()));
      Files.move(
          unfinished, Path.of(machineFeatures, feature.getKey()), StandardCopyOption.ATOMIC_MOVE);
    }
  }

  public void remove(long job) throws IOException {
    Directories.removeTree(Path.of(features(job)));
  }

  /** Removes what a crash left of jobs that have no record. */
  public void removeAllBut(Set<String> numbers) throws IOException {
    try (Stream<Path> listing = Files.list(Path.of(jobs))) {
      for (Path directory : listing.toList()) {
        String name = directory.getFileName().toString();
        if (name.matches("[0-9]+") && !numbers.contains(name)) {
          Directories.removeTree(directory);
        }
      }
    }
  }

  private static byte[] line(long value) {
    return (value + "\n").getBytes(UTF_8);
  }
}
