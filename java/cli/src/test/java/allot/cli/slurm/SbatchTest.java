package allot.cli.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SbatchTest {
  @TempDir Path directory;
  private final StringWriter plan = new StringWriter();
  private final StringWriter err = new StringWriter();

  private int sbatch(String script, String... options) throws IOException {
    List<String> words = new ArrayList<>(List.of(options));
    words.add(Files.writeString(directory.resolve("job.sh"), script).toString());
    return Shims.run("sbatch", words, new PrintWriter(plan), new PrintWriter(err));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          -t 5                                      | --time=300s
          --time=5:30                               | --time=330s
          --time 1:02:03                            | --time=3723s
          -t2-3                                     | --time=183600s
          -t 1-0:5                                  | --time=86700s
          -n 2 --cpus-per-task 3 --mem-per-cpu=1GB  | --cpus=6 --memory=6144M
          --mem 100                                 | --memory=100M
          --gres=gpu:2,spindle --cpus-per-gpu=4     | --resource=spindle=1 --cpus=8 --gpus=2
          -N1 --ntasks-per-node=2 --gpus-per-task=1 | --cpus=2 --gpus=2
          -t 10 --signal=B:USR1                     | --signal=USR1@60s
          -HJname                                   | --name=name --cpus=1 --hold
          --job=a --nice=5 --no-requeue             | --no-rerun --priority=-5
          --begin=now+2hours -p allot               | --begin=+2hours
          -a 1,3,5%2                                | --array=1-5:2%2
          -a 1,3,9                                  | --array=0-2
          -o %x-%J.%2t.%%J                          | --output=%x-%j.00.%%J --error=%x-%j.00.%%J
          """)
  void anOptionBecomesAllots(String options, String expected) throws IOException {
    assertThat(sbatch("#!/bin/sh\n#SBATCH " + options + "\n")).as("%s", err).isZero();
    assertThat(plan.toString()).contains(" " + expected + " ");
    assertThat(err.toString()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          -p gpu            | 0 | warning: --partition has no meaning
          --gres gpu:a100:1 | 0 | the type in --gres
          --signal USR1@90  | 0 | --signal is ignored
          -N 2              | 1 | one machine
          --bogus           | 1 | job.sh, line 2: allot's shim has no option '--bogus'
          -J two words      | 1 | quote a value
          -J "two           | 1 | a quote is not closed
          -c                | 1 | needs a value
          -t 1h             | 1 | write MINUTES
          -a 5-1            | 1 | as in 1-100
          -a 0-999999999    | 1 | at most 1000000
          -d afternotok:1   | 1 | allot has afterok
          """)
  void whatCannotBeDoneIsSaid(String options, int status, String message) throws IOException {
    assertThat(sbatch("#!/bin/sh\n#SBATCH " + options + "\n")).isEqualTo(status);
    assertThat(err.toString()).contains(message);
  }

  @Test
  void theCommandLineWinsAndALateDirectiveIsNamed() throws IOException {
    sbatch("#!/bin/sh\n#SBATCH -c 2 -t 1\n\ntrue\n#SBATCH -t 9\n", "-c", "3");
    assertThat(plan.toString()).contains("--cpus=3 --time=60s");
    assertThat(err.toString()).contains("line 5");
  }

  @Test
  void theFirstLineNamesAProgramAndOneArgument() throws IOException {
    sbatch("#! /usr/bin/env bash \ntrue\n");
    assertThat(plan.toString()).endsWith(" /usr/bin/env bash\n");
  }

  @Test
  void aScriptThatAShellWouldMisreadIsRefused() throws IOException {
    assertThat(sbatch("#!/bin/sh\r\ntrue\r\n")).isEqualTo(1);
    assertThat(sbatch("true\n")).isEqualTo(1);
    assertThat(err.toString()).contains("dos2unix", "first line");
  }
}
