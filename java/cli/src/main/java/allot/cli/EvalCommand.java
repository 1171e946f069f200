package allot.cli;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Expr;
import allot.classad.Limits;
import allot.classad.SyntaxException;
import allot.classad.Value;
import allot.cli.submit.CallerEnvironment;
import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.core.config.Decoder;
import allot.core.job.ExitStatus;
import allot.core.submit.Request;
import allot.core.submit.RequestReader;
import allot.core.submit.SourceFile;
import allot.linux.files.FileNames;
import java.io.IOException;
import java.nio.file.Files;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code allot eval}: evaluates expressions, with no agent. */
@Command(
    description = "Prints the value of each ClassAd expression, one a line.",
    footer = {
      "",
      "AD is text such as '[Cpus = 8; Memory = 16384]', or a file that holds either that or",
      "`Name = value` lines. Put -- before an expression that begins with -h or --."
    },
    modelTransformer = EvalCommand.NegativesAreExpressions.class)
final class EvalCommand extends BaseCommand {

  @Option(names = "--my", paramLabel = "AD", description = "The ad to evaluate in.")
  private String myAd = "";

  @Option(names = "--target", paramLabel = "AD", description = "The ad that it is matched with.")
  private String targetAd = "";

  @Option(
      names = "--job",
      paramLabel = "SUBMIT_FILE",
      description = "Evaluate in the ad of this file's first job, laid over --my.")
  private @Nullable String submitFile;

  @Option(names = "--json", description = "Print each result as {\"type\": ..., \"value\": ...}.")
  private boolean json;

  @Parameters(
      arity = "1..*",
      paramLabel = "EXPR",
      description = "An expression, written as in a configuration file.")
  private List<String> expressions = List.of();

  /** Lets {@code -7 / 2} through, which would otherwise be taken for an option. */
  static final class NegativesAreExpressions implements CommandLine.IModelTransformer {
    @Override
    public CommandSpec transform(CommandSpec command) {
      command
          .parser()
          .unmatchedOptionsArePositionalParams(true)
          .posixClusteredShortOptionsAllowed(false);
      return command;
    }
  }

  @Override
  int call() throws InputException, IOException {
    refuseUnknownOptions();
    ClassAd my = readAd("--my", myAd);
    ClassAd target = readAd("--target", targetAd);
    if (submitFile != null) {
      Request job =
          RequestReader.readFile(
              new SourceFile(submitFile, read(submitFile)), CallerEnvironment.here());
      job.warnings().forEach(this::say);
      my = my.overlay().putAll(job.ad()).build();
    }
    Evaluator.useTimeZone(ZoneId.systemDefault());
    int status = 0;
    for (String text : expressions) {
      try {
        Value value = evaluate(text, my, target);
        out().println(json ? AdJson.typed(value) : Expr.of(value).toString());
      } catch (SyntaxException e) {
        say(Text.quoted(text) + ": " + e.getMessage());
        out().println(json ? "{\"type\":\"parse-error\",\"value\":null}" : "parse-error");
        // Under --json a parse error is a result like any other.
        status = json ? 0 : ExitStatus.REFUSED;
      }
    }
    return status;
  }

  /** {@code --jsno} is a valid expression, but nobody means it as one. */
  private void refuseUnknownOptions() {
    for (String argument : spec.commandLine().getParseResult().originalArgs()) {
      if (argument.equals("--")) {
        return;
      } else if (argument.matches("(?s)--[a-z][-a-z]*(=.*)?") && expressions.contains(argument)) {
        throw new CommandLine.ParameterException(
            spec.commandLine(), "Unknown option: " + Text.quoted(argument));
      }
    }
  }

  private Value evaluate(String text, ClassAd my, ClassAd target) throws SyntaxException {
    Expr expr = Expr.parse(text);
    long now = System.currentTimeMillis() / 1000;
    Value value = Evaluator.evaluate(expr, my, target, now, System.nanoTime());
    Optional<String> limit =
        value.isError() ? Evaluator.limitHit(expr, my, target, now) : Optional.empty();
    limit.ifPresent(cause -> say(Text.quoted(text) + " was stopped: " + cause));
    return value;
  }

  private static ClassAd readAd(String option, String given) throws InputException, IOException {
    if (given.isBlank()) {
      return ClassAd.EMPTY;
    }
    boolean isFile =
        !given.strip().startsWith("[")
            && (!given.contains("=") || Files.exists(FileNames.path(given)));
    String text = isFile ? Decoder.decode(read(given), given) : given;
    try {
      return !isFile || text.strip().startsWith("[")
          ? ClassAd.parse(text)
          : ClassAd.parseLong(text);
    } catch (SyntaxException e) {
      if (isFile) {
        throw new InputException(
            new Place(given, e.line()), "column " + e.column() + ": " + e.problem());
      }
      throw new InputException(option + ": " + e.getMessage());
    }
  }

  private static byte[] read(String name) throws InputException, IOException {
    byte[] bytes = readFile(name, Limits.AD_LENGTH, "this is a directory; name a file");
    if (bytes.length > Limits.AD_LENGTH) {
      throw new InputException(
          Place.of(name), "the file is over " + Limits.AD_LENGTH + " bytes; is it the right one?");
    }
    return bytes;
  }
}
