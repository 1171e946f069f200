package allot.core.submit;

import static allot.core.submit.Requests.attributes;
import static allot.core.submit.Requests.options;
import static allot.core.submit.Requests.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import allot.classad.Expr;
import allot.classad.Value;
import allot.core.InputException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          cpus=4                                  | RequestCpus=4
          memory=512                              | RequestMemory=512
          memory=1.5G                             | RequestMemory=1536
          disk=100                                | RequestDisk=102400
          disk=10K                                | RequestDisk=10
          disk=0                                  | RequestDisk=0
          gpus=2                                  | RequestGPU=2
          resource=spindle=2                      | RequestSpindle=2
          resource=memory=1G                      | RequestMemory=1024
          resource=Disk=1G                        | RequestDisk=1048576
          resource=cpus=2                         | RequestCpus=2
          resource=gpus=1                         | RequestGPU=1
          resource=fpga=0                         | Requestfpga=0
          time=1:30:00                            | MaxRuntime=5400
          group=cms.prod                          | AcctGroup="cms.prod"
          requirements=Memory >= 1024             | Requirements=Memory >= 1024
          cpus=1 ;; cpus=2                        | RequestCpus=2
          cpus=1 ;; append=request_cpus = 2       | RequestCpus=2
          append=request_cpus = 2 ;; cpus=1       | RequestCpus=1
          append=n = 3 ;; append=request_cpus=$(n) | RequestCpus=3
          group=g ;; append=accounting_group_user=u | AccountingGroup="g.u"; AcctGroup="g"; AcctGroupUser="u"
          append=require_gpus = ECC ;; gpus=1     | RequestGPU=1; RequireGPUs=ECC
          """)
  void becomeAttributes(String typed, String expected) throws InputException {
    Request request = options(typed.split(" ;; "));

    assertThat(attributes(request)).isEqualTo(expected);
    assertThat(request.warnings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          cpus=abc                   | -c/--cpus      | whole number, 1 or more
          cpus=0                     | -c/--cpus      | 1 or more
          cpus=-1                    | -c/--cpus      | 1 or more
          cpus=1.5                   | -c/--cpus      | whole number
          cpus=                      | -c/--cpus      | whole number
          cpus=18446744073709551617  | -c/--cpus      | too large
          memory=8X                  | -m/--memory    | like 512M
          memory=0                   | -m/--memory    | no memory
          memory=-1G                 | -m/--memory    | negative
          memory=1,024               | -m/--memory    | no comma
          disk=99999999999T          | -d/--disk      | too large
          gpus=all                   | -g/--gpus      | write a number
          gpus=-1                    | -g/--gpus      | 0 or more
          resource=spindle           | -r/--resource  | NAME=N
          resource=spindle=1G        | -r/--resource  | write a number
          resource=fpga=1            | -r/--resource  | only Cpus, Memory, Disk, GPU, RS232, Spindle
          resource=spindel=1         | -r/--resource  | did you mean request_spindle?
          time=1:30                  | -t/--time      | '1h30m' or '1m30s'
          time=0                     | -t/--time      | no time
          group=two words            | -G/--group     | one word
          requirements=Memory >      | --requirements | complete it
          requirements="Memory > 1"  | --requirements | leave out the quotes
          append=request_cpus 4      | -a 'request_cpus 4' | NAME = value
          """)
  void areRefusedByName(String typed, String option, String cure) {
    refusal(() -> options(typed)).startsWith(option + ": ").contains(cure);
  }

  @Test
  void gpusMeansThePluralUnlessOnlyTheSingularExists() throws InputException {
    RequestSources one = RequestSources.ofOptions(List.of("gpus=1"));

    assertThat(attributes(RequestReader.read(one, List.of("GPU", "GPUs"))))
        .isEqualTo("RequestGPUs=1");
    refusal(() -> RequestReader.read(one, List.of()))
        .endsWith("no resource 'GPUs', only Cpus, Memory, Disk");
  }

  @Test
  void aNameIsOnlyText() throws InputException {
    String name = "$(x) \"a\\\"\nOwner = \"root\"";

    Request request = options("name=" + name);

    assertThat(request.ad().names()).containsExactly("JobBatchName");
    assertThat(request.ad().lookup("JobBatchName")).isEqualTo(Expr.of(Value.of(name)));
  }

  @Test
  void aLaterSourceWinsAndSharesNoMacro() throws InputException {
    String file =
        """
        n = 7
        +RequestCpus = -$(n)
        request_memory = 1G
        request_disk = $(n)
        request_fpga = 1
        requirements = A
        accounting_group = old
        accounting_group_user = ana
        """;
    RequestSources sources =
        new RequestSources(
            Optional.of(Requests.source(file)),
            Optional.of("request_cpus = 2\nRequestMemory = $(n:300)"),
            Optional.of("B"),
            List.of("cpus=3", "resource=fpga=0", "group=new"));

    assertThat(attributes(RequestReader.read(sources, List.of())))
        .isEqualTo(
            "AccountingGroup=\"new.ana\"; AcctGroup=\"new\"; AcctGroupUser=\"ana\"; RequestCpus=3;"
                + " RequestDisk=7; Requestfpga=0; RequestMemory=300; Requirements=B");
  }

  @Test
  void aVariableIsNamedInItsMessages() {
    refusal(() -> variables("request_cpus = 1\nrequest_memory = 8X", " "))
        .startsWith("CONDOR_SUBMIT_SPECS, line 2: request_memory: ");
    refusal(() -> variables("", "Memory >= 1G")).startsWith("CONDOR_REQUIREMENTS: ");
  }

  private static Request variables(String specs, String requirements) throws InputException {
    return RequestReader.read(
        new RequestSources(
            Optional.empty(), Optional.of(specs), Optional.of(requirements), List.of()),
        List.of());
  }
}
