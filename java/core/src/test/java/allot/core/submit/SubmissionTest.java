package allot.core.submit;

import static allot.core.submit.Requests.lines;
import static allot.core.submit.Requests.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Value;
import allot.core.InputException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A submit file as {@code allot submit} reads it. */
class SubmissionTest {
  private static final FakeEnvironment WORLD =
      new FakeEnvironment(
          Map.of("list.txt", "\ufeffa 1\r\n\r\n# note\r\nb, 2 3\r\n", "common.sub", "x = shared"));

  private static Submission submit(String text) throws InputException {
    return WORLD.submit("executable = job.sh\n" + lines(text));
  }

  private static Launch launch(String text) throws InputException {
    return submit(text + "\nqueue").jobs().get(0).launch();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
          $(Cluster).$(Process) ;; n = 1 ;; queue $(n) + 1           # [42.0] [42.1]
          $(Process) ;; queue ;; args2 = b ;; arguments = $(args2)$(ProcId) ;; queue # [0] [b1]
          $(Item)$(Step)$(Row)$(Process) ;; queue 2 in (a, b)        # [a000] [a101] [b012] [b113]
          $(x) ;; queue x in a,b c                                   # [a] [b] [c]
          $(x) ;; queue x in ( ;; a b ;; c ;; )                      # [a] [b] [c]
          $(x)$(ItemIndex) ;; queue x in [1::2] (a b c d e)          # [b1] [d3]
          $(x) ;; queue x in [-2:] (a b c d e)                       # [d] [e]
          $(x)-$(y) ;; queue x,y from ( ;; a b c ;; c,d ;; f ;; g,,h ;; ) # [a-b, c] [c-d] [f-] [g-,h]
          $(x)-$(y) ;; queue x y from list.txt                       # [a-1] [b-2, 3]
          $(x) ;; queue x from one two |                             # [one] [two]
          $(x) ;; queue x matching * *                               # [$(x).dat] [a.dat] [d/]
          $Fn(x) ;; queue 1 x matching files [1:] *                  # [a]
          $(x) ;; queue x matching dirs (*)                          # [d/]
          $(x) ;; x = 5 ;; queue x in (a) ;; queue                   # [a] [5]
          $(x) ;; include : common.sub ;; include ifexist : no ;; queue # [shared]
          $ENV(FOO) $(YEAR)$(MONTH)$(DAY) $(ARCH) ;; queue           # [bar, 20300405, X86_64]
          a  b\\"c 'd e' ;; queue                                    # [a, b"c, 'd, e']
          "a 'b c' ""d"" 'e''f' '' x'y z'w \\n" ;; queue             # [a, b c, "d", e'f, , xy zw, \\n]
          $Ff(x) ;; x = a ;; initialdir = d ;; queue                 # [/home/ana/d/a]
          "" ;; queue                                                # []
          """)
  void eachJobGetsItsArguments(String text, String expected) throws InputException {
    Submission submission = submit("arguments = " + text);

    assertThat(
            submission.jobs().stream()
                .map(job -> job.launch().arguments().toString())
                .collect(Collectors.joining(" ")))
        .isEqualTo(expected);
    assertThat(submission.warnings()).isEmpty();
  }

  @Test
  void bothSyntaxesOfEnvironmentAreRead() throws InputException {
    Map<String, String> expected = Map.of("A", "1=2", "B", "x y", "C", "\"q\"", "D", "");

    assertThat(launch("environment = A=1=2;B=x y; C=\"q\";D=;").environment()).isEqualTo(expected);
    assertThat(launch("env = \"A=1=2 B='x y' C=\"\"q\"\" D=\"").environment()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          True        | AB AC X
          false       | ''
          A*, !*C     | AB
          !X          | AB AC
          """)
  void getenvChoosesVariables(String value, String expected) throws InputException {
    Launch launch = launch("getenv = " + value);

    assertThat(Stream.of("AB", "AC", "X").filter(launch::inherits).collect(Collectors.joining(" ")))
        .isEqualTo(expected);
  }

  @Test
  void shellIsOneCommandForSh() throws InputException {
    Launch launch =
        WORLD.submit("shell = echo \"$(w)\" > x\nqueue", "w=a b").jobs().get(0).launch();

    assertThat(launch.executable().value()).isEqualTo("/bin/sh");
    assertThat(launch.arguments()).containsExactly("-c", "echo \"a b\" > x");
  }

  @Test
  void theFirstJobCanBeReadAsTheCaller() throws InputException {
    String text = "include : common.sub\n+A = \"$(x) $(y) $ENV(FOO)\"\nqueue y, z from list.txt";

    assertThat(Requests.attributes(RequestReader.readFile(Requests.source(text), WORLD)))
        .isEqualTo("A=\"shared a bar\"");
  }

  @Test
  void eachJobDrawsItsOwnRandomNumber() throws InputException {
    Submission submission = submit("arguments = $RANDOM_INTEGER(1, 1000000000) ;; queue 5");

    assertThat(submission.jobs()).map(job -> job.launch().arguments()).doesNotHaveDuplicates();
  }

  @Test
  void theAgentReadsBackTheRequestThatWasChecked() throws InputException {
    List<String> lines =
        submit(
                """
                request_gpu = 1
                request_memory = $(size)
                +Home = "$ENV(FOO) $(DOLLAR)(Process)"
                MY.Sum @=end
                  1 +
                  2
                @end
                batch_name = $(name)
                queue name, size from (dir\\ 2G)
                """)
            .jobs()
            .get(0)
            .request();

    Request request =
        Requests.options(lines.stream().map(line -> "append=" + line).toArray(String[]::new));

    assertThat(request.warnings()).isEmpty();
    assertThat(request.ad().names())
        .map(name -> Evaluator.attribute(name, request.ad(), ClassAd.EMPTY, 0))
        .containsExactlyInAnyOrder(
            Value.of(1),
            Value.of(2048),
            Value.of("bar $(Process)"),
            Value.of(3),
            Value.of("dir\\"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          request_cpus = 1                            | job.sub: there is no queue statement
          executable = ;; queue                       | line 3: there is nothing to run
          arguments = a "b" ;; queue                  | line 2: arguments: a double quote
          arguments = "a" b ;; queue                  | line 2: arguments: there is text after
          arguments = "a ;; queue                     | line 2: arguments: the double quote
          arguments = "a 'b" ;; queue                 | line 2: a ' is not closed
          arguments = \u201ca b\u201d ;; queue        | line 2: arguments: replace the curly
          arguments = $$(Cpus) ;; queue               | line 2: arguments: $$() is not supported
          environment = "A=1 B" ;; queue              | line 2: environment: 'B' is not NAME=VALUE
          universe = docker ;; queue                  | line 2: universe: 'docker' is not supported
          container_image = a.sif ;; queue            | line 2: container_image: this is not supported
          hold = maybe ;; queue                       | line 2: hold: 'maybe' must be true or false
          include : absent ;; queue                   | line 2: there is no file 'absent'
          queue x from absent                         | line 2: there is no file 'absent'
          queue x in [::0] (a)                        | line 2: '[::0]' is not a slice
          queue x in                                  | line 2: queue has no items
          request_cpus = $(n) ;; queue n in (1, -1)   | line 2: RequestCpus = '-1' is negative
          request_fpga = 1 ;; queue                   | line 2: this machine has no resource 'fpga'
          """)
  void aBadFileGivesNoJobs(String text, String cause) {
    refusal(() -> submit(text)).contains(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          log = job.log ;; hold = false ;; queue 3 | line 2: log is not supported
          ouput = o ;; queue                       | line 2: ouput is not a command, and is ignored; did you mean output?
          output = o # note ;; queue               | line 2: output includes the text from # on
          cmd = other.sh ;; queue                  | line 2: cmd is ignored, since executable is set
          queue ;; output = o                      | line 3: this comes after the last queue
          queue 0                                  | line 2: this queues no job
          """)
  void whatHasNoEffectIsNamedOnce(String text, String warning) throws InputException {
    assertThat(submit(text).warnings()).singleElement().asString().contains(warning);
  }
}
