package allot.core.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.classad.ClassAd;
import allot.core.InputException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobSelectorTest {
  private static final String JOB =
      "[ClusterId = 12; Owner = \"ana\"; Cmd = \"/bin/fit\"; RequestCpus = 2; %s]";

  private static JobSelector selector(String fields) throws InputException {
    return JobSelector.read(
        key ->
            List.of(fields.split(" ", -1)).stream()
                .filter(field -> field.startsWith(key + "="))
                .map(field -> field.substring(key.length() + 1))
                .toList());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          job=12.0                 |                                        | true
          job=3 job=12-20          |                                        | true
          job=1-11 job=13-20       |                                        | false
          job=12 user=bo           |                                        | false
          own=yes                  |                                        | true
          name=fit                 |                                        | true
          name=fit                 | JobBatchName = "sweep"                 | false
          name=sweep               | JobBatchName = "sweep"                 | true
          constraint=RequestCpus>1 |                                        | true
          constraint=Absent>1      |                                        | false
          failed=yes               |                                        | false
          failed=yes               | EndCause = "exited"; ExitCode = 0      | false
          failed=yes               | EndCause = "exited"; ExitCode = 3      | true
          failed=yes               | EndCause = "time_limit"; ExitCode = 0  | true
          failed=yes               | EndCause = "memory"                    | true
          failed=yes               | EndCause = "ended"                     | false
          failed=yes               | EndCause = "ended"; OutOfMemory = true | true
          """)
  void aJobMustMeetEveryPart(String fields, String more, boolean matches) throws Exception {
    ClassAd job = ClassAd.parse(JOB.formatted(more == null ? "" : more));
    assertThat(selector(fields).askedBy("ana").matches(job, 0)).isEqualTo(matches);
  }

  @Test
  void aChangeReachesOthersOnlyByNumberOrUser() throws Exception {
    ClassAd job = ClassAd.parse(JOB.formatted(""));
    assertThat(selector("name=fit").askedBy("root").matches(job, 0)).isTrue();
    assertThat(selector("name=fit").changedBy("root").matches(job, 0)).isFalse();
    assertThat(selector("name=fit user=ana").changedBy("root").matches(job, 0)).isTrue();
    assertThat(selector("job=12").changedBy("root").matches(job, 0)).isTrue();
  }

  @Test
  void itSurvivesAMessageWithItsRangesMerged() throws Exception {
    JobSelector sent = selector("job=9 job=1-5 job=3-7 name=a own=yes failed=yes constraint=X");
    List<String> fields = new ArrayList<>();
    sent.writeTo((key, value) -> fields.add(key + "=" + value));
    assertThat(fields).startsWith("job=1-7", "job=9");
    assertThat(selector(String.join(" ", fields))).isEqualTo(sent);
  }

  @ParameterizedTest
  @CsvSource({"9-3, write 3-9", "sweep, --name", "1-, first column", "7.1, first column"})
  void aBadNumberIsToldItsCure(String text, String cure) {
    assertThatThrownBy(() -> JobSelector.Range.parse(text)).hasMessageContaining(cure);
  }
}
