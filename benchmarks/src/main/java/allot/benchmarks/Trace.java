package allot.benchmarks;

import allot.core.Text;
import allot.core.config.Words;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.zip.GZIPInputStream;

/** A workload in the Standard Workload Format, plain or gzipped. */
record Trace(long processors, List<Entry> jobs) {
  /** One job. Times are in seconds, and the run time has been cut to the limit. */
  record Entry(long submitted, long runTime, long cpus, long limit, String user) {}

  /** Drops the jobs whose run time, CPUs or limit is not positive. */
  static Trace read(Path file) throws IOException {
    List<Entry> jobs = new ArrayList<>();
    long processors = 0;
    try (InputStream raw = Files.newInputStream(file);
        InputStream in = file.toString().endsWith(".gz") ? new GZIPInputStream(raw) : raw) {
      for (String line :
          new String(in.readAllBytes(), StandardCharsets.ISO_8859_1).lines().toList()) {
        List<String> fields = Words.split(line);
        if (line.matches(";\\s*MaxProcs:\\s*\\d+\\s*")) {
          processors = Long.parseLong(line.replaceAll("\\D", ""));
        } else if (!line.isBlank() && !line.startsWith(";")) {
          jobs.add(entry(fields, line));
        }
      }
    }
    jobs.removeIf(job -> job.runTime() <= 0 || job.cpus() <= 0);
    jobs.sort(Comparator.comparingLong(Entry::submitted));
    if (processors == 0 || jobs.isEmpty()) {
      throw new IOException("it has no `; MaxProcs:` line, or no job");
    }
    return new Trace(processors, jobs);
  }

  /** The earlier and the later half of its jobs. */
  List<Trace> halves() {
    int middle = jobs.size() / 2;
    return List.of(
        new Trace(processors, jobs.subList(0, middle)),
        new Trace(processors, jobs.subList(middle, jobs.size())));
  }

  private static Entry entry(List<String> fields, String line) throws IOException {
    try {
      long limit = Long.parseLong(fields.get(8));
      return new Entry(
          Long.parseLong(fields.get(1)),
          Math.min(limit, Long.parseLong(fields.get(3))),
          Long.parseLong(fields.get(7)),
          limit,
          "user" + fields.get(11));
    } catch (NumberFormatException | IndexOutOfBoundsException e) {
      throw new IOException(Text.quoted(line) + " is not a job in the Standard Workload Format", e);
    }
  }
}
