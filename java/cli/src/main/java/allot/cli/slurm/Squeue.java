package allot.cli.slurm;

import allot.cli.slurm.SlurmJob.State;
import allot.core.InputException;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lists the queue, and on request the jobs that have just left it. */
record Squeue(SlurmOptions options) implements Shim {
  private static final String DEFAULT = "%.18i %.9P %.8j %.8u %.2t %.10M %.6D %R";
  private static final String LONG = "%.18i %.9P %.8j %.8u %.8T %.10M %.9l %.6D %R";
  private static final Pattern NAMED = Pattern.compile("([^:]+)(?::(\\.?)(\\d{0,4})(.*))?");

  /** Slurm's MinJobAge. */
  private static final long ENDED_SECONDS = 300;

  Squeue() {
    this(
        new SlurmOptions(
            "jobs,j= user,u= me name,n= account,A= states,t= format,o= Format,O= noheader,h long,l array,r all,a",
            "partition,p= clusters,M= qos,q= sort,S= local noconvert"));
  }

  @Override
  public List<String> run(List<String> operands, Consumer<String> warnings)
      throws IOException, InputException {
    if (!operands.isEmpty()) {
      throw new InputException("Unrecognized option: " + operands.get(0));
    }
    boolean ended =
        options.has("states")
            && State.parse(options.list("states")).stream().anyMatch(State::hasEnded);
    List<String> ids = options.list("jobs");
    List<SlurmJob> jobs;
    if (ids.isEmpty()) {
      jobs =
          ended
              ? SlurmJobs.since(Instant.now().getEpochSecond() - ENDED_SECONDS)
              : SlurmJobs.queued();
    } else {
      jobs = ids.size() == 1 ? SlurmJobs.require(ids) : SlurmJobs.withIds(ids);
    }
    jobs =
        SlurmJobs.narrowed(jobs, options, "states").stream()
            .filter(job -> ended || !job.state().hasEnded())
            .toList();
    List<String> lines = new ArrayList<>();
    String headings = row(Field::heading);
    if (!options.has("noheader")) {
      lines.add(headings);
    }
    for (SlurmJob job : options.has("array") ? jobs : SlurmJobs.collapsed(jobs)) {
      lines.add(row(field -> field.of(job)));
    }
    return lines;
  }

  private String row(Function<Field, String> cell) throws InputException {
    if (!options.has("Format")) {
      return new RowFormat(options.text("format").orElse(options.has("long") ? LONG : DEFAULT))
          .fill(letter -> cell.apply(Field.named(letter)));
    }
    StringBuilder row = new StringBuilder();
    for (String column : options.text("Format").orElseThrow().split(",", -1)) {
      Matcher parts = NAMED.matcher(column);
      if (!parts.matches()) {
        throw options.wrong("Format", "write it as in JobID,State:12");
      }
      boolean plain = parts.group(2) == null;
      int width =
          plain
              ? -20
              : Integer.parseInt("0" + parts.group(3)) * (parts.group(2).isEmpty() ? -1 : 1);
      row.append(Field.fit(cell.apply(Field.named(parts.group(1))), width))
          .append(plain ? "" : parts.group(4));
    }
    return row.toString();
  }
}
