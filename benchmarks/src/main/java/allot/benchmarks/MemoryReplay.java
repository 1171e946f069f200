package allot.benchmarks;

import allot.core.InputException;
import allot.core.slot.Machine;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.GZIPInputStream;

/** Replays recorded tasks on one machine of 64 GiB, with fixed requests and with following ones. */
public final class MemoryReplay {
  private static final String ROW = "%-10s %-16s %7s %8s %11s %10s%n";
  private static final long LIMIT_SECONDS = 1000 * 3600;

  /** A line of the trace. Sizes are in MiB. */
  record Line(String workflow, String process, long asked, List<Integer> use) {}

  private MemoryReplay() {}

  public static void main(String[] arguments) throws IOException, InputException {
    Map<String, List<Line>> workflows = new TreeMap<>();
    ObjectMapper json =
        new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
    try (InputStream in = new GZIPInputStream(Files.newInputStream(Path.of(arguments[0])));
        MappingIterator<Line> lines = json.readerFor(Line.class).readValues(in)) {
      for (Line line : lines.readAll()) {
        workflows.computeIfAbsent(line.workflow(), name -> new ArrayList<>()).add(line);
      }
    } catch (IOException e) {
      System.err.println("replay: cannot read the trace " + arguments[0] + ": " + e);
      System.exit(1);
    }
    System.out.printf(ROW, "Workflow", "Request", "Hours", "Paused", "Done twice", "Evictions");
    for (List<Line> tasks : workflows.values()) {
      play(tasks, "-m ASKED", "%s");
      play(tasks, "-m 0..ASKED", "0..%s");
      play(tasks, "-m auto", "auto");
    }
  }

  private static void play(List<Line> lines, String title, String memory)
      throws IOException, InputException {
    List<MemorySimulation.Task> tasks = new ArrayList<>();
    for (Line line : lines) {
      int[] use = line.use().stream().mapToInt(Integer::intValue).toArray();
      tasks.add(new MemorySimulation.Task(line.process(), memory.formatted(line.asked()), use));
    }
    // Only memory is scarce.
    Machine machine = Samples.machine("MEMORY = 65536", "NUM_CPUS = 4096");
    MemorySimulation.Result result = new MemorySimulation(machine, tasks).run(LIMIT_SECONDS);
    System.out.printf(
        ROW,
        lines.get(0).workflow(),
        title,
        "%.1f".formatted(result.seconds() / 3600.0),
        "%.1f%%".formatted(100.0 * result.paused() / (result.work() + result.paused())),
        "%.2f%%".formatted(100.0 * result.repeated() / result.work()),
        result.evictions());
  }
}
