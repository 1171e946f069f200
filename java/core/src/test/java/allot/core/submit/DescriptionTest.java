package allot.core.submit;

import static allot.core.submit.Requests.attributes;
import static allot.core.submit.Requests.file;
import static allot.core.submit.Requests.lines;
import static allot.core.submit.Requests.refusal;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import allot.core.InputException;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A submit file as {@code allot run -f} reads it. */
class DescriptionTest {
  private static final String CLEAN =
      "# caf\u00e9\nrequest_cpus = 2\nrequest_memory = 1 G\nrequest_disk = 2 * \\\n 4\nqueue\n";

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
          request_gpu = 1 ;; require_gpus = A || B ;; gpus_minimum_runtime = 12.1 # GPUsMinRuntime=12010; Requestgpu=1; RequireGPUs=(A || B) && MaxSupportedVersion >= GPUsMinRuntime
          request_gpu = 1 ;; gpus_minimum_runtime = 11020 ;; +GPUsMinMemory = 6 # GPUsMinMemory=6; GPUsMinRuntime=11020; Requestgpu=1; RequireGPUs=GlobalMemoryMb >= GPUsMinMemory && MaxSupportedVersion >= GPUsMinRuntime
          request_memory = +5. ;; request_disk = 1.5          # RequestDisk=2; RequestMemory=5
          request_cpus = ;; request_spindle = undefined        # ``
          request_gpus = 0                                     # RequestGPUs=0
          request_cpus = 0 ;; request_memory = TARGET.Memory   # RequestCpus=0; RequestMemory=TARGET.Memory
          RequestCpus = 2 ;; +A = $(request_cpus)              # A=2; RequestCpus=2
          +A = 1 ;; +B = $(MY.A) ;; -C = 3                     # A=1; B=1; C=undefined
          x = $(x:5) 2 ;; x = $(X) $$(x) ;; +A = "$(x)"        # A="5 2 $$(x)"
          +A = 1 ;; +A = $(MY.A) + 2                           # A=1 + 2
          x = y ;; y = 4 ;; +A = $($(x))                       # A=4
          x = 3*4 ;; +A = "$INT(x,%04d) $CHOICE(1,a,b)"        # A="0012 b"
          +A = "$(Cluster) $(JobId) $(Step) $Fn(SUBMIT_FILE)"  # A="1 1.0 0 job"
          x @=e ;; 1 + ;; 2 ;; @e ;; +A = $(x)                 # A=1 + 2
          x = 0 ;; if $(x) ;; +A = 1 ;; elif defined x ;; +A = 2 ;; else ;; nonsense ;; endif # A=2
          request_cpus = $(n) ;; queue n in (3)                # RequestCpus=3
          out = o ;; executable = $ENV(X) ;; output = $(out)   # ``
          AccountingGroup = g ;; batch_name = "my job"         # AcctGroup="g"; JobBatchName="my job"
          accounting_group_user = ana                          # AccountingGroup="ana"; AcctGroupUser="ana"
          requirements = Memory > 1                            # Requirements=Memory > 1
          nice_user = true                                     # AcctGroup="nice-user"
          concurrency_limits = a_b:2, A:1 a.c                  # ConcurrencyLimits="a.c,a:1,a_b:2"
          allowed_job_duration = 70 ;; allowed_execute_duration = 80 # AllowedExecuteDuration=80; AllowedJobDuration=70; MaxRuntime=70
          allowed_job_duration = 70 ;; +MaxRuntime = 90        # AllowedJobDuration=70; MaxRuntime=90
          +MaxRuntime = time() - 5                             # MaxRuntime=time() - 5
          """)
  void isReadWithoutWarning(String text, String expected) throws InputException {
    Request request = file(lines(text));

    assertThat(attributes(request)).isEqualTo(expected);
    assertThat(request.warnings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          request_memroy = 2G                  | 1 | did you mean request_memory?
          request_memroy = 2000                | 1 | did you mean request_memory?
          +N = 2 ;; request_mem = 100 * N      | 2 | did you mean request_memory?
          request_gpus = 1                     | 1 | did you mean request_gpu?
          request-memory = 2G                  | 1 | did you mean request_memory?
          +RequestFpga = 1                     | 1 | no resource 'Fpga'
          request_cpus = -1                    | 1 | is negative
          request_cpus = 2 - 4                 | 1 | is negative
          request_cpus = "4"                   | 1 | with no quotes
          request_cpus = true                  | 1 | is not a number
          request_cpus = 1/0                   | 1 | is not a number
          request_cpus = 1e30                  | 1 | too large
          request_cpus = 18446744073709551617  | 1 | too large
          request_cpus = 1,024                 | 1 | no comma
          request_memory = 1,5G                | 1 | no comma
          request_memory = 1 024               | 1 | no spaces
          request_spindle = 1G                 | 1 | has a unit
          +MaxRuntime = 0                      | 1 | no time to run
          `requirements = A # why \\ ;; && B`  | 1 | a line of its own
          +A.b = 1                             | 1 | cannot name an attribute
          request_cpus : 4                     | 1 | NAME = value
          request_cpus = 1 ;; queu             | 2 | did you mean queue?
          queue = 3                            | 1 | takes no =
          queue -1                             | 1 | not a number of jobs
          queue x in ( ;; a                    | 1 | never ends
          if true ;; +A = 1                    | 1 | no endif
          x = $(y) ;; y = $(x) ;; +A = $(x)    | 1 | by way of itself
          x = 1 ;; error : x is $(x)           | 2 | x is 1
          include : /etc/passwd                | 1 | allot submit
          include ifexist : local.sub          | 1 | allot submit
          include command : date               | 1 | allot submit
          x = $ENV(HOME) ;; +A = "$(x)"        | 1 | cannot use $ENV()
          +A = $RANDOM_INTEGER(1, 9)           | 1 | a random choice
          +A = $(n) ;; queue n from list.txt   | 1 | the queue's items
          """)
  void isRefusedWithItsLine(String text, int line, String cause) {
    refusal(() -> file(lines(text))).startsWith("job.sub, line " + line + ": ").contains(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          reqest_cpus = 4                           | 1 | did you mean request_cpus?
          request_cpu = 4                           | 1 | did you mean request_cpus?
          memory = 4                                | 1 | did you mean request_memory?
          RequestSpindle = 1                        | 1 | did you mean request_spindle?
          request_memroy = TARGET.Memory            | 1 | did you mean request_memory?
          requirement = true                        | 1 | did you mean requirements?
          max_runtime = 60                          | 1 | did you mean +MaxRuntime
          Project = "cms"                           | 1 | with a + before it
          request_disk = 1 ;; RequestDisk = 2       | 2 | since request_disk is set
          require_gpus = true                       | 1 | without request_gpus
          transfer_input_files = a                  | 1 | is not supported
          rank = 5                                  | 1 | does not act on it
          request_cpus = 1$(n)                      | 1 | '$(n)' is not set
          queue ;; request_cpus = 2                 | 2 | after the last queue
          queue 5                                   | 1 | one job, the first
          queue matching *.dat                      | 1 | one job, the first
          warning : mind the gap                    | 1 | mind the gap
          """)
  void isNeverIgnoredInSilence(String text, int line, String cause) throws InputException {
    assertThat(file(lines(text)).warnings())
        .singleElement()
        .asString()
        .startsWith("job.sub, line " + line + ": ")
        .contains(cause);
  }

  static Stream<byte[]> savedForms() {
    Stream<String> typed =
        Stream.of(
            CLEAN.replace("\n", "\r\n"),
            CLEAN.replace("\n", "\r"),
            CLEAN.replace("\n", " \t\n"),
            CLEAN.replace(" ", "\t"),
            CLEAN.replace(" = ", "\u00a0=\u00a0").replace(" G", "\u00a0G"),
            CLEAN.replace("= 2\n", "= 2 # cores\n").replace("G\n", "G#, at least\n"),
            CLEAN.replace("queue", "queue 1 # in all"),
            CLEAN.toUpperCase(Locale.ROOT),
            CLEAN.strip(),
            "\ufeff" + CLEAN);
    return Stream.concat(
        typed.map(text -> text.getBytes(UTF_8)),
        Stream.of(ISO_8859_1, UTF_16).map(CLEAN::getBytes));
  }

  @ParameterizedTest
  @MethodSource("savedForms")
  void givesTheCleanResultHoweverItWasSaved(byte[] bytes) throws InputException {
    Request request =
        RequestReader.readFile(new SourceFile("job.sub", bytes), new EmptyEnvironment());

    assertThat(attributes(request))
        .isEqualTo("RequestCpus=2; RequestDisk=2 * 4; RequestMemory=1024");
    assertThat(request.warnings()).isEmpty();
  }

  @Test
  void aListOfSizesToRetryWithGivesTheFirst() throws InputException {
    Request request = file("request_memory = 1G, 4 GB\n");

    assertThat(attributes(request)).isEqualTo("RequestMemory=1024");
    assertThat(request.warnings()).singleElement().asString().contains("asks for no more");
  }
}
