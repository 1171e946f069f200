package allot.cli.slurm;

import allot.core.InputException;
import allot.core.Place;
import allot.core.submit.Moments;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Lists jobs from the queue and the history. It has a row for each job, and none for steps. */
record Sacct(SlurmOptions options) implements Shim {
  private static final List<String> DEFAULT =
      List.of("JobID", "JobName", "Partition", "Account", "AllocCPUS", "State", "ExitCode");
  private static final List<String> BRIEF = List.of("JobID", "State", "ExitCode");

  private record Column(Field field, int width) {}

  Sacct() {
    this(
        new SlurmOptions(
            """
            jobs,j= user,u= allusers,a name= account,A= state,s= starttime,S= endtime,E= format,o= fields=
            brief,b noheader,n parsable,p parsable2,P delimiter= allocations,X array noconvert
            """,
            "partition,r= clusters,M= allclusters,L local duplicates,D units="));
  }

  @Override
  public List<String> run(List<String> operands, Consumer<String> warnings)
      throws IOException, InputException {
    if (!operands.isEmpty()) {
      throw new InputException("Unknown arguments: " + operands.get(0));
    }
    List<Column> columns = columns();
    List<String> ids = options.list("jobs");
    long since = moment("starttime", ids.isEmpty() ? "today" : "1970-01-02");
    long until = options.has("endtime") ? moment("endtime", "") : Long.MAX_VALUE;
    boolean anyone = options.has("allusers") || options.has("user") || !ids.isEmpty();
    List<SlurmJob> jobs =
        SlurmJobs.narrowed(
                ids.isEmpty() ? SlurmJobs.since(since) : SlurmJobs.withIds(ids), options, "state")
            .stream()
            .filter(job -> (anyone || job.isOwn()) && job.ad().number("QDate") <= until)
            .filter(job -> !job.state().hasEnded() || job.ad().number("CompletionDate") >= since)
            .toList();
    List<String> lines = new ArrayList<>();
    if (!options.has("noheader")) {
      lines.add(row(columns, column -> column.field().names().get(0)));
      if (!isParsable()) {
        lines.add(row(columns, column -> "-".repeat(Math.abs(column.width()))));
      }
    }
    for (SlurmJob job : options.has("array") ? jobs : SlurmJobs.collapsed(jobs)) {
      lines.add(row(columns, column -> column.field().of(job)));
    }
    return lines;
  }

  private long moment(String option, String otherwise) throws InputException {
    String text =
        options
            .text(option)
            .orElse(otherwise)
            .replaceFirst("^now-(\\d+)$", "$1s")
            .replaceFirst("^now-", "")
            .replace("midnight", "today");
    if (text.matches("\\d{1,4}weeks?")) {
      text = 7 * Integer.parseInt(text.replaceAll("\\D", "")) + "d";
    }
    return Moments.parsePast(
        text, Place.of("--" + option), Instant.now().getEpochSecond(), ZoneId.systemDefault());
  }

  private List<Column> columns() throws InputException {
    List<String> names = new ArrayList<>(options.list("format"));
    names.addAll(options.list("fields"));
    List<Column> columns = new ArrayList<>();
    for (String name : !names.isEmpty() ? names : options.has("brief") ? BRIEF : DEFAULT) {
      String[] parts = name.split("%(?=-?[1-9]\\d{0,3}$)", -1);
      Field field = Field.named(parts[0]);
      int usual =
          switch (field.names().get(0)) {
            case "JobID", "JobIDRaw" -> -12;
            case "ExitCode" -> 8;
            case "NodeList" -> 15;
            case "Submit", "Start", "End" -> 19;
            default -> 10;
          };
      columns.add(new Column(field, parts.length > 1 ? Integer.parseInt(parts[1]) : usual));
    }
    return columns;
  }

  private boolean isParsable() {
    return options.has("parsable") || options.has("parsable2");
  }

  private String row(List<Column> columns, Function<Column, String> cell) {
    String gap = isParsable() ? options.text("delimiter").orElse("|") : " ";
    List<String> cells = new ArrayList<>();
    for (Column column : columns) {
      String text = cell.apply(column);
      int most = Math.abs(column.width());
      if (isParsable()) {
        cells.add(gap.equals("|") ? text.replace("|", "\\x7c") : text);
      } else {
        cells.add(
            Field.fit(
                text.length() > most ? text.substring(0, most - 1) + "+" : text, column.width()));
      }
    }
    return String.join(gap, cells) + (options.has("parsable2") ? "" : gap);
  }
}
