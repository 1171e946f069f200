package allot.cli.slurm;

import allot.cli.client.AgentClient;
import allot.cli.client.Query;
import allot.cli.view.AdView;
import allot.core.InputException;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/** Shows one partition of one node. */
record Sinfo(SlurmOptions options) implements Shim {
  private static final String DEFAULT = "%9P %.5a %.10l %.6D %.6t %N";

  Sinfo() {
    this(
        new SlurmOptions(
            "format,o= noheader,h all,a Node,N", "partition,p= clusters,M= summarize,s long,l"));
  }

  @Override
  public List<String> run(List<String> operands, Consumer<String> warnings)
      throws IOException, InputException {
    List<AdView> slots = AgentClient.find().askOrStart(Query.SLOTS);
    RowFormat format = new RowFormat(options.text("format").orElse(DEFAULT));
    String row = format.fill(letter -> column(letter, slots).get(1));
    return options.has("noheader")
        ? List.of(row)
        : List.of(format.fill(letter -> column(letter, slots).get(0)), row);
  }

  /** Its heading and its value. */
  private static List<String> column(String letter, List<AdView> slots) throws InputException {
    AdView machine = slots.get(0);
    boolean busy = slots.stream().anyMatch(slot -> slot.text("State").equals("Claimed"));
    return switch (letter) {
      case "P" -> List.of("PARTITION", SlurmJob.PARTITION + "*");
      case "R" -> List.of("PARTITION", SlurmJob.PARTITION);
      case "a" -> List.of("AVAIL", "up");
      case "l" -> List.of("TIMELIMIT", "infinite");
      case "D" -> List.of("NODES", "1");
      case "t" -> List.of("STATE", busy ? "mix" : "idle");
      case "T" -> List.of("STATE", busy ? "mixed" : "idle");
      case "N", "n" -> List.of("NODELIST", machine.text("Machine").replaceFirst("\\..*", ""));
      case "c" -> List.of("CPUS", Long.toString(machine.number("TotalCpus")));
      case "m" -> List.of("MEMORY", Long.toString(machine.number("TotalMemory")));
      case "G" ->
          List.of(
              "GRES",
              machine.number("TotalGPUs") > 0 ? "gpu:" + machine.number("TotalGPUs") : "(null)");
      default ->
          throw new InputException("allot's shim has no field " + letter + "; see `allot status`");
    };
  }
}
