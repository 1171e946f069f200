package allot.cli;

import static org.assertj.core.api.Assertions.assertThat;

import allot.classad.ClassAd;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EvalCommandTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  @TempDir Path directory;

  private record Result(int status, List<String> lines, String errors) {}

  private static Result eval(String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    String[] line = Stream.concat(Stream.of("eval"), Stream.of(arguments)).toArray(String[]::new);
    int status = Main.run(new PrintWriter(out), new PrintWriter(err), line);
    return new Result(status, out.toString().lines().toList(), err.toString());
  }

  private String file(String name, String content) throws IOException {
    return Files.writeString(directory.resolve(name), content).toString();
  }

  @Test
  void printsEachValueOnALine() {
    Result result =
        eval(
            "--my",
            "[Cpus = 8]",
            "--target=[Name = \"a\\nb\"]",
            "-7 / 2",
            "-Cpus",
            "-not",
            "Name",
            "5 / 2.0");
    assertThat(result)
        .isEqualTo(new Result(0, List.of("-3", "-8", "undefined", "\"a\\nb\"", "2.5"), ""));
  }

  @Test
  void jsonHasALineForEveryExpressionEvenOneThatDoesNotParse() {
    Result result =
        eval(
            "--json", "--my", "", "--", "@x", "--1", "", "4.0", "1e400", "\"ö\"", "{1,2}", "1/0",
            "true");
    assertThat(result.status()).isZero();
    assertThat(result.errors()).contains("'@x': column 1");
    assertThat(result.lines())
        .containsExactly(
            "{\"type\":\"parse-error\",\"value\":null}",
            "{\"type\":\"integer\",\"value\":1}",
            "{\"type\":\"parse-error\",\"value\":null}",
            "{\"type\":\"real\",\"value\":4.0}",
            "{\"type\":\"real\",\"value\":\"INF\"}",
            "{\"type\":\"string\",\"value\":\"\\u00F6\"}",
            "{\"type\":\"list\",\"value\":\"{ 1,2 }\"}",
            "{\"type\":\"error\",\"value\":null}",
            "{\"type\":\"boolean\",\"value\":true}");
  }

  @Test
  void aParseErrorFailsTheCommandWithoutJson() {
    Result result = eval("Cpus = 8", "1");
    assertThat(result.status()).isEqualTo(125);
    assertThat(result.lines()).containsExactly("parse-error", "1");
    assertThat(result.errors()).contains("column 6", "==");
  }

  @Test
  void saysWhyAnEvaluationWasStopped() {
    assertThat(eval("--my", "[a = a]", "a").errors()).contains("refers to itself");
  }

  @Test
  void readsAdsFromFilesInEitherForm() throws IOException {
    String my = file("slot", "\ufeffCpus = 8\r\n# note\r\n");
    String target = file("job", "\n[\n RequestCpus = 2;\n]\n");
    assertThat(eval("--my", my, "--target", target, "Cpus / RequestCpus").lines())
        .containsExactly("4");
  }

  @Test
  void badInputNamesItsPlace() throws IOException {
    String bad = file("bad", "a = 1\nb = (\n");
    assertThat(eval("--my", bad, "a").errors()).contains(bad + ", line 2: column 6");
    assertThat(eval("--target", "Cpus = 8", "a").errors()).contains("--target", "[Cpus = 4;");
    assertThat(eval("--my", bad + "x", "a").errors()).contains("no such file");
    assertThat(eval("--job", directory.toString(), "a").errors()).contains("is a directory");
    assertThat(eval("--jsno", "1").errors()).contains("Unknown option: '--jsno'");
  }

  @Test
  void aJobsAdIsWhatItsSubmitFileSets() throws IOException {
    String job =
        file(
            "job.sub",
            "executable = x\nrequest_memory = 2G\nrequest_cpus = min({8, TARGET.Cpus})\n"
                + "request_spindle = 1\nqueue\n");
    Result result =
        eval(
            "--job",
            job,
            "--target",
            "[Cpus = 4]",
            "RequestMemory",
            "RequestCpus",
            "RequestSpindle",
            "unparse(RequestMemory)");
    assertThat(result).isEqualTo(new Result(0, List.of("2048", "4", "1", "\"2048\""), ""));
    assertThat(eval("--job", file("bad.sub", "request_memory = 2 +\nqueue\n"), "1").status())
        .isEqualTo(125);
  }

  @Test
  void anAdIsAnObjectWithItsExpressionsMarked() throws Exception {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = JSON.createGenerator(text)) {
      AdJson.write(json, ClassAd.parse("[a = {1, [b = undefined]}; s = \"q\\\"\"; e = x > \"y\"]"));
    }
    assertThat(text)
        .hasToString(
            "{\"a\":[1,{\"b\":null}],\"s\":\"q\\\"\",\"e\":\"\\/Expr(x > \\\"y\\\")\\/\"}");
    JsonNode parsed = JSON.readTree(text.toString());
    assertThat(parsed.get("e").asText()).isEqualTo("/Expr(x > \"y\")/");
  }

  @Test
  void aJobsFileMayIncludeAnotherAndReadTheEnvironment() throws IOException {
    String common = file("common.sub", "request_cpus = 7\n");
    String job = file("job.sub", "include : " + common + "\n+Path = \"$ENV(PATH)\"\nqueue\n");
    assertThat(eval("--job", job, "RequestCpus", "Path"))
        .isEqualTo(new Result(0, List.of("7", '"' + System.getenv("PATH") + '"'), ""));
  }
}
