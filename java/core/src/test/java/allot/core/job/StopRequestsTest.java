package allot.core.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.core.InputException;
import allot.core.schedule.Node;
import allot.core.schedule.Retirement;
import allot.core.submit.SignalName;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a job and the machine say of how it is stopped: its signal, and its retirement time. */
class StopRequestsTest {
  private static ClassAd request(String options) throws InputException {
    return new Node("").job(Origin.ANYWHERE, options.split(" ")).ad();
  }

  private static Optional<WarningSignal> signal(String options) throws InputException {
    return WarningSignal.of(WarningSignal.fixedIn(request(options), false));
  }

  @ParameterizedTest
  @CsvSource({
    "time=1h signal=USR1@5m, USR1, 300",
    "time=1h signal=sigusr2@90, USR2, 90",
    "time=1h signal=15, TERM, 60",
    "preemptible=yes signal=INT@5, INT, 5"
  })
  void aSignalIsANameOrANumberAndATime(String options, SignalName name, long seconds)
      throws InputException {
    assertThat(signal(options)).contains(new WarningSignal(name, seconds));
  }

  @ParameterizedTest
  @CsvSource({
    "time=1h signal=KILL@5, use one of HUP",
    "time=1h signal=@5, use one of HUP",
    "time=1h signal=USR1@soon, soon",
    "time=1h signal=USR1@0, 1 second or more",
    "time=1m signal=USR1@60, shorter than",
    "signal=USR1@60, give it one with -t",
    "time=1h append=+WarningSignal=9, use one of HUP"
  })
  void aSignalThatCouldNotWarnIsRefused(String options, String message) {
    assertThatThrownBy(() -> signal(options)).hasMessageContainingAll("--signal", message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "|cpus=1|0",
        "MaxJobRetirementTime = 10 * $(MINUTE)|cpus=1|600",
        "MAXJOBRETIREMENTTIME = 10m|cpus=1|600",
        "MAXJOBRETIREMENTTIME = 60 * TARGET.RequestCpus|cpus=2|120",
        "MAXJOBRETIREMENTTIME = -1|cpus=1|0",
        "MAXJOBRETIREMENTTIME = 600|append=max_job_retirement_time=5|5",
        "MAXJOBRETIREMENTTIME = 600|append=+MaxJobRetirementTime=900|600",
        "MAXJOBRETIREMENTTIME = 600|append=+NiceUser=true|0"
      })
  void aJobCanOnlyLowerTheMachinesRetirementTime(String line, String options, long seconds)
      throws InputException {
    Expr policy =
        Node.machine(line == null ? "" : line).partitions().get(0).spec().policy().retirement();
    assertThat(Retirement.seconds(policy, ClassAd.EMPTY, request(options), 0)).isEqualTo(seconds);
  }
}
